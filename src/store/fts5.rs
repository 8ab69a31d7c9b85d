//! The two parts of FTS5's C interface that rusqlite does not wrap. This is the only `unsafe` code.
//!
//! Search computes `bm25()` itself, so it needs FTS5's own tokens and FTS5's own count of a
//! query's hits in a row. Both could be had through SQL, at some ten times the cost.
#![expect(unsafe_code, reason = "calls FTS5's C interface; each block says why it is sound")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::{ptr, slice};

use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, ffi};

/// What follows `porter` in every table's `tokenize` option.
const PORTER_ARGUMENTS: [&CStr; 5] =
    [c"unicode61", c"remove_diacritics", c"2", c"categories", c"L* N* Co Mc Mn So"];
/// FTS5 cuts a longer token to this length.
const LONGEST_TOKEN_BYTES: usize = 32768;

type Visit<'a> = &'a mut dyn FnMut(&[u8], Range<usize>);

/// FTS5's tokenizer, set up as for racelog's tables.
pub struct Tokenizer {
    methods: ffi::fts5_tokenizer,
    instance: *mut ffi::Fts5Tokenizer,
    /// Owns the interface that `methods` came from.
    _db: Connection,
}

impl Tokenizer {
    pub fn new() -> super::Result<Self> {
        let db = Connection::open_in_memory()?;
        let api = api(&db)?;
        let mut methods = ffi::fts5_tokenizer { xCreate: None, xDelete: None, xTokenize: None };
        let (mut context, mut instance) = (ptr::null_mut(), ptr::null_mut());
        let mut arguments = PORTER_ARGUMENTS.map(CStr::as_ptr);
        // SAFETY: `api` lives as long as `db`. The other pointers are to locals and to static
        // strings, and the count is the array's.
        unsafe {
            let find = method((*api).xFindTokenizer)?;
            check(find(api, c"porter".as_ptr(), &mut context, &mut methods))?;
            let count = arguments.len() as c_int;
            check(method(methods.xCreate)?(context, arguments.as_mut_ptr(), count, &mut instance))?;
        }
        Ok(Self { methods, instance, _db: db })
    }

    /// Hands `visit` each term as FTS5 stores it, with the bytes of `text` that it came from.
    pub fn run(
        &mut self,
        text: &str,
        mut visit: impl FnMut(&[u8], Range<usize>),
    ) -> super::Result<()> {
        let len = c_int::try_from(text.len()).map_err(|_| failure(ffi::SQLITE_TOOBIG))?;
        let mut visit: Visit = &mut visit;
        let tokenize = method(self.methods.xTokenize)?;
        let (context, flags) = ((&raw mut visit).cast(), ffi::FTS5_TOKENIZE_DOCUMENT);
        // SAFETY: `instance` is alive and borrowed exclusively; `text` and `visit` outlive the call.
        let code = unsafe {
            tokenize(self.instance, context, flags, text.as_ptr().cast(), len, Some(token))
        };
        Ok(check(code)?)
    }
}

impl Drop for Tokenizer {
    fn drop(&mut self) {
        if let Some(delete) = self.methods.xDelete {
            // SAFETY: `instance` came from the matching `xCreate`, and is not used again.
            unsafe { delete(self.instance) }
        }
    }
}

unsafe extern "C" fn token(
    context: *mut c_void,
    _flags: c_int,
    bytes: *const c_char,
    len: c_int,
    start: c_int,
    end: c_int,
) -> c_int {
    // SAFETY: `context` is the `Visit` that `run` passed, and FTS5 passes a buffer of `len` bytes.
    let (visit, term) = unsafe {
        let len = (len as usize).min(LONGEST_TOKEN_BYTES);
        (&mut *context.cast::<Visit>(), slice::from_raw_parts(bytes.cast(), len))
    };
    visit(term, start as usize..end as usize);
    ffi::SQLITE_OK
}

/// Adds `phrase_hits(table)`: a blob with one native-endian `u32` for each phrase of the query,
/// which is how often it occurs in the row.
pub fn add_phrase_hits(db: &Connection) -> rusqlite::Result<()> {
    let api = api(db)?;
    // SAFETY: `api` lives as long as `db`, the name is static, and there is no user data.
    check(unsafe {
        method((*api).xCreateFunction)?(
            api,
            c"phrase_hits".as_ptr(),
            ptr::null_mut(),
            Some(phrase_hits),
            None,
        )
    })
}

unsafe extern "C" fn phrase_hits(
    api: *const ffi::Fts5ExtensionApi,
    row: *mut ffi::Fts5Context,
    result: *mut ffi::sqlite3_context,
    _count: c_int,
    _arguments: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: FTS5 keeps all three pointers valid during the call, each hit's index is below the
    // count that it gave, and SQLITE_TRANSIENT has the blob copied.
    unsafe {
        let count = || -> rusqlite::Result<Vec<u32>> {
            let mut counts = vec![0_u32; method((*api).xPhraseCount)?(row) as usize];
            let (mut hits, mut phrase, mut column, mut offset) = (0, 0, 0, 0);
            check(method((*api).xInstCount)?(row, &mut hits))?;
            for hit in 0..hits {
                check(method((*api).xInst)?(row, hit, &mut phrase, &mut column, &mut offset))?;
                counts.get_mut(phrase as usize).into_iter().for_each(|count| *count += 1);
            }
            Ok(counts)
        };
        match count() {
            Ok(counts) => {
                let len = size_of_val(counts.as_slice()) as c_int;
                ffi::sqlite3_result_blob(
                    result,
                    counts.as_ptr().cast(),
                    len,
                    ffi::SQLITE_TRANSIENT(),
                );
            }
            Err(error) => {
                let code =
                    error.sqlite_error().map_or(ffi::SQLITE_ERROR, |error| error.extended_code);
                ffi::sqlite3_result_error_code(result, code);
            }
        }
    }
}

/// Never null.
fn api(db: &Connection) -> rusqlite::Result<*mut ffi::fts5_api> {
    let mut api: *mut ffi::fts5_api = ptr::null_mut();
    let slot = ToSqlOutput::Pointer(((&raw mut api).cast_const().cast(), c"fts5_api_ptr", None));
    db.query_row("SELECT fts5(?1)", [slot], |_| Ok(()))?;
    method((!api.is_null()).then_some(api))
}

fn method<T>(pointer: Option<T>) -> rusqlite::Result<T> {
    pointer.ok_or_else(|| failure(ffi::SQLITE_MISUSE))
}

fn check(code: c_int) -> rusqlite::Result<()> {
    if code == ffi::SQLITE_OK { Ok(()) } else { Err(failure(code)) }
}

fn failure(code: c_int) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)
}
