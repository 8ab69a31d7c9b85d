//! Streamable HTTP at `/mcp`, and the guards in front of it.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderValue, ORIGIN, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Request, StatusCode, Uri};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::ErrorData;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::mcp::Session;
use super::{Caller, MAX_CONNECTIONS, MAX_MESSAGE_BYTES, Shared, connection, lines};
use crate::catalog::{JSON_MIME_TYPE, methods};
use crate::config::Config;

const PATH: &str = "/mcp";
/// rmcp closes a session after five idle minutes.
const MAX_SESSIONS: usize = 1024;
/// For a request's head, and again for its body.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;
type Service = StreamableHttpService<Session, LocalSessionManager>;

struct Endpoint {
    shared: Arc<Shared>,
    address: SocketAddr,
    mcp: Service,
    /// For the methods that need no handshake, and so no session.
    plain: Service,
}

/// Refuses settings that would open racelog to the network.
pub fn check(config: &Config) -> anyhow::Result<()> {
    ensure!(
        config.http.is_none_or(|address| address.ip().is_loopback()) || config.http_token.is_some(),
        "HTTP off loopback needs a bearer token; set http_token, or listen on 127.0.0.1"
    );
    Ok(())
}

/// Starts to serve, if the settings ask for it.
pub async fn start(shared: &Arc<Shared>) -> anyhow::Result<()> {
    let Some(address) = shared.config.http else { return Ok(()) };
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    let address = listener.local_addr()?;
    tracing::info!("serving http://{address}{PATH}");
    let (mcp, plain) = (service(shared, true), service(shared, false));
    tokio::spawn(accept_all(
        listener,
        Arc::new(Endpoint { shared: shared.clone(), address, mcp, plain }),
    ));
    Ok(())
}

fn service(shared: &Arc<Shared>, with_sessions: bool) -> Service {
    // `Endpoint::guard` checks hosts, since rmcp's list cannot say "any of this machine's addresses".
    let settings = (StreamableHttpServerConfig::default().disable_allowed_hosts())
        .with_legacy_session_mode(with_sessions)
        .with_json_response(!with_sessions)
        .with_max_request_body_bytes(MAX_MESSAGE_BYTES)
        .with_cancellation_token(shared.stop.child_token());
    let (shared, places) = (Arc::clone(shared), Arc::new(Semaphore::new(MAX_SESSIONS)));
    let new_session = move || {
        let place = Arc::clone(&places).try_acquire_owned();
        let place = place.map_err(|_| io::Error::other("too_many_sessions"))?;
        Ok(Session::new(Caller::new(Arc::clone(&shared)), Some(place)))
    };
    Service::new(new_session, Arc::default(), settings)
}

/// Connections past the limit wait their turn. The limit is apart from the socket's, so that the
/// network cannot crowd out local clients.
async fn accept_all(listener: TcpListener, endpoint: Arc<Endpoint>) -> Option<()> {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let place = Arc::clone(&places).acquire_owned().await.ok()?;
        let (stream, _) = connection::accept(&endpoint.shared.stop, || listener.accept()).await?;
        let _ = stream.set_nodelay(true);
        let endpoint = Arc::clone(&endpoint);
        tokio::spawn(async move {
            let respond = service_fn(|request| async {
                Ok::<_, Infallible>(
                    endpoint.respond(request).await.unwrap_or_else(Refusal::response),
                )
            });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
            let _ = http.serve_connection(TokioIo::new(stream), respond).await;
            drop(place);
        });
    }
}

impl Endpoint {
    async fn respond(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        #[derive(Deserialize)]
        struct Head {
            method: Option<String>,
        }

        self.guard(request.headers())?;
        if request.uri().path() != PATH {
            return Err(Refusal::new(StatusCode::NOT_FOUND, format!("MCP is at {PATH}")));
        }
        let (mut parts, body) = request.into_parts();
        let body = read_body(body).await?;
        if let Some(share) = self.shared.budget.take(body.len()).await {
            // rmcp keeps these with the request until it has been answered.
            parts.extensions.insert(share);
        }
        let method = match serde_json::from_slice::<Head>(&body) {
            Ok(head) => head.method,
            Err(error) if error.is_data() || parts.method != hyper::Method::POST => None,
            Err(error) => return Err(Refusal(StatusCode::BAD_REQUEST, lines::not_json(&error))),
        };
        let is_plain = method.is_some_and(|name| methods::find(&name).is_some());
        let service = if is_plain { &self.plain } else { &self.mcp };
        Ok(service.handle(Request::from_parts(parts, Full::new(body))).await)
    }

    /// A web page can make a browser send requests here, and can point its own name at this
    /// address. Origin stops the first, and Host the second.
    fn guard(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let forbidden = |header| {
            Refusal::new(
                StatusCode::FORBIDDEN,
                format!("this {header} is not allowed; see http_hosts"),
            )
        };
        let bound = self.address.ip();
        let is_served = |ip: IpAddr| ip == bound || bound.is_unspecified();
        if !headers.get(HOST).is_some_and(|host| self.is_trusted(host, is_served)) {
            return Err(forbidden("Host"));
        }
        if !headers.get_all(ORIGIN).iter().all(|origin| self.is_trusted(origin, |_| false)) {
            return Err(forbidden("Origin"));
        }
        match &self.shared.config.http_token {
            Some(token) if !bearer(headers).is_some_and(|given| same_secret(given, token)) => {
                Err(Refusal::new(StatusCode::UNAUTHORIZED, "send the http_token as a bearer token"))
            }
            _ => Ok(()),
        }
    }

    /// The header names loopback, one of `http_hosts`, or an address that `also` accepts.
    fn is_trusted(&self, header: &HeaderValue, also: impl Fn(IpAddr) -> bool) -> bool {
        let Ok(uri) = Uri::try_from(header.as_bytes()) else { return false };
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let named = self.shared.config.http_hosts.iter().map(String::as_str);
        named.chain(["localhost"]).any(|name| name.eq_ignore_ascii_case(host))
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || also(ip))
    }
}

async fn read_body(body: Incoming) -> Result<Bytes, Refusal> {
    match tokio::time::timeout(READ_TIMEOUT, Limited::new(body, MAX_MESSAGE_BYTES).collect()).await
    {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, lines::too_large_message()))
        }
        _ => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive")),
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Takes as long wherever the first difference is.
fn same_secret(given: &str, secret: &str) -> bool {
    let differences = given.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    std::hint::black_box(differences) == 0 && given.len() == secret.len()
}

struct Refusal(StatusCode, ErrorData);

impl Refusal {
    fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self(status, ErrorData::invalid_request(message.into(), None))
    }

    fn response(self) -> Response {
        let body = Full::from(lines::error_line(&Value::Null, &self.1));
        let mut response = Response::new(body.boxed());
        *response.status_mut() = self.0;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(JSON_MIME_TYPE));
        if self.0 == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
