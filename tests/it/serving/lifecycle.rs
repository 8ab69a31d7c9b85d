//! The socket's file, signals, and systemd's side of the daemon.

use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use super::occupy_reader;
use crate::harness::{Home, eventually, said};

/// As systemd does, a shell can tell the daemon its own process id and give it descriptors.
fn serve_from_shell(home: &Home, variables: &str, redirections: &str) -> Command {
    let (racelog, mut shell) = (home.command(), Command::new("/bin/sh"));
    shell.args(["-c", &format!("{variables} exec \"$0\" serve {redirections}")]);
    shell.arg(racelog.get_program()).env_clear();
    shell.envs(racelog.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

#[test]
fn the_socket_is_private_unless_configured_and_goes_with_the_daemon() {
    let home = Home::new();
    for (flags, mode) in [(&[][..], 0o600), (&["--socket-mode", "0660"], 0o660)] {
        let daemon = home.serve_with(flags);
        let _idle = home.mcp();
        assert_eq!(
            home.path("racelog.sock").metadata().unwrap().permissions().mode() & 0o777,
            mode
        );
        assert_eq!(daemon.stop().code(), Some(0));
        assert!(!home.path("racelog.sock").exists());
    }
}

#[test]
fn only_a_stale_socket_is_replaced() {
    let home = Home::new();
    let path = home.put("racelog.sock", "precious");
    assert!(home.fails(&["serve"]).contains("not a socket"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");

    fs::remove_file(&path).unwrap();
    let daemon = home.serve();
    let other_db = home.path("other/racelog.db");
    assert!(home.fails(&["serve", "--db", other_db.to_str().unwrap()]).contains("another daemon"));
    home.mcp();

    drop(daemon);
    assert!(path.exists());
    let _daemon = home.serve();
    home.mcp();
}

#[test]
fn a_stopping_daemon_finishes_its_calls_unless_signalled_again() {
    for is_patient in [true, false] {
        let home = Home::new();
        let daemon = home.serve();
        let mut client = home.connect();
        let pipe = occupy_reader(&home, "error", || {
            _ = client.ask("get_schema", json!({"name": "error"}))
        });
        daemon.signal(Signal::INT);
        eventually(|| home.path("racelog.sock").exists(), false);
        if is_patient {
            drop(pipe);
            assert_eq!(client.receive().unwrap()["result"]["ok"], true);
        } else {
            assert_eq!(daemon.stop().code(), Some(143));
        }
    }
}

#[test]
fn an_activated_socket_is_used_and_left_in_place() {
    let home = Home::new();
    let listener = UnixListener::bind(home.path("racelog.sock")).unwrap();
    let mut activate = serve_from_shell(&home, "LISTEN_PID=$$ LISTEN_FDS=1", "3<&0 </dev/null");
    let daemon = home.start(activate.stdin(OwnedFd::from(listener)));
    home.mcp().tool("get_status", json!({}));
    assert_eq!(daemon.stop().code(), Some(0));
    assert!(home.path("racelog.sock").exists());
}

#[test]
fn systemd_hears_of_readiness_and_pings_stop_while_ingest_hangs() {
    let home = Home::new();
    let systemd = UnixDatagram::bind(home.path("notify")).unwrap();
    systemd.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
    let hears = |word: &str| {
        let mut buffer = [0; 1024];
        let length = systemd.recv(&mut buffer).ok()?;
        Some(String::from_utf8_lossy(&buffer[..length]).contains(word))
    };
    let mut serve = serve_from_shell(&home, "WATCHDOG_PID=$$ WATCHDOG_USEC=300000", "");
    let daemon = home.start(serve.env("NOTIFY_SOCKET", home.path("notify")));
    eventually(|| hears("READY=1"), Some(true));
    eventually(|| hears("WATCHDOG=1"), Some(true));

    // Waiting for this lock takes ingest far longer than the watchdog's period.
    let analyst = home.writable_db();
    analyst.execute_batch("BEGIN IMMEDIATE").unwrap();
    home.put("chat/a.jsonl", said(1, "bea", "hello"));
    eventually(|| hears("WATCHDOG=1").is_none() && daemon.log().contains("hung"), true);
    drop(analyst);
    eventually(|| hears("WATCHDOG=1"), Some(true));

    daemon.signal(Signal::TERM);
    eventually(|| hears("STOPPING=1"), Some(true));
}
