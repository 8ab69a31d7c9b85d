//! PDF, through `pdf-extract`.

mod page;

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Document, Object, ObjectId};

use super::layout::{self, Run};
use super::paragraph::Paragraph;

const BROKEN: &str = "this PDF is damaged or cut short; download or export it again";
const ENCRYPTED: &str = "this PDF is encrypted; save a copy without a password";
/// A page with fewer letters has no more than a header and a number.
const MIN_PAGE_LETTERS: usize = 15;
const MAX_PAGES_NAMED: usize = 10;
/// Colours and transparency, over which `pdf-extract` may panic.
const UNNEEDED_OPERATORS: [&str; 7] = ["cs", "CS", "sc", "SC", "scn", "SCN", "gs"];

/// The paragraphs, and a problem for pages that had to be left out.
pub fn read(bytes: &[u8]) -> Result<(Vec<Paragraph>, Vec<String>), &'static str> {
    let mut document = open(bytes)?;
    let pages = document.get_pages();
    let (mut runs, mut broken, mut scanned) = (Vec::new(), Vec::new(), Vec::new());
    for (&number, &id) in &pages {
        match catch_unwind(AssertUnwindSafe(|| read_page(&mut document, number, id))) {
            Ok(Some((page, is_whole))) => {
                broken.extend((!is_whole).then_some(number));
                scanned.extend((is_whole && !has_text(&page)).then_some(number));
                runs.extend(page);
            }
            _ => broken.push(number),
        }
    }
    if broken.len() == pages.len() && runs.is_empty() {
        return Err(BROKEN);
    }
    let mut problems = Vec::new();
    if !broken.is_empty() {
        let pages = name_pages(&broken);
        problems.push(format!("{pages} of this PDF could not be read in full; export it again"));
    }
    if let Some(declared) = declared_pages(&document).filter(|&declared| declared > pages.len()) {
        let found = pages.len();
        problems.push(format!(
            "only {found} of this PDF's {declared} pages were found; export it again"
        ));
    }
    // Covers and diagrams have no text either.
    if (!scanned.is_empty() && scanned.len() + broken.len() == pages.len())
        || (scanned.len() > 2 && scanned.len() * 4 > pages.len())
    {
        problems.push(format!(
            "there is no text on {} of this PDF, so it seems to be scanned; run it through OCR \
             (such as ocrmypdf), or export it from the original document",
            name_pages(&scanned)
        ));
    }
    Ok((layout::paragraphs(runs), problems))
}

fn open(bytes: &[u8]) -> Result<Document, &'static str> {
    let locked = memchr::memmem::find(bytes, b"/Encrypt").is_some();
    // A file with only an owner's password is decrypted as it loads.
    let document = Document::load_mem(bytes).ok().filter(|document| !document.is_encrypted());
    let mut document = document.ok_or(if locked { ENCRYPTED } else { BROKEN })?;
    // `pdf-extract` would run a picture's bytes as if they were a page.
    for stream in document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == b"Image")
        {
            stream.set_plain_content(Vec::new());
        }
    }
    Ok(document)
}

fn declared_pages(document: &Document) -> Option<usize> {
    let tree = document.catalog().ok()?.get_deref(b"Pages", document).ok()?.as_dict().ok()?;
    tree.get_deref(b"Count", document).ok()?.as_i64().ok()?.try_into().ok()
}

/// The page's text, and whether that is all of it. The library stops at damage without a word.
fn read_page(document: &mut Document, number: u32, id: ObjectId) -> Option<(Vec<Run>, bool)> {
    let bytes = document.get_page_content(id).ok()?;
    let is_there = |id| document.get_object(id).and_then(Object::as_stream).is_ok();
    let (content, is_whole) = match Content::decode_strict(&bytes) {
        Ok(content) => (content, document.get_page_contents(id).into_iter().all(is_there)),
        Err(_) => (Content::decode(&bytes).ok()?, false),
    };
    drop(bytes);
    let operations: Vec<_> = content.operations.into_iter().flat_map(plain_operations).collect();
    let stream =
        pdf_extract::Stream::new(Default::default(), Content { operations }.encode().ok()?);
    let stream = document.add_object(stream);
    document.get_dictionary_mut(id).ok()?.set("Contents", stream);
    let mut page = page::Page::default();
    pdf_extract::output_doc_page(document, &mut page, number).ok()?;
    document.objects.remove(&stream);
    Some((page.into_runs(number), is_whole))
}

/// Spells out the operators that `pdf-extract` would pass over in silence.
fn plain_operations(mut operation: Operation) -> Vec<Operation> {
    match operation.operator.as_str() {
        "'" | "\"" => {
            let text = operation.operands.pop().into_iter().collect();
            vec![Operation::new("T*", Vec::new()), Operation::new("Tj", text)]
        }
        "f*" | "B" | "B*" | "b" | "b*" | "s" => vec![Operation::new("f", Vec::new())],
        operator if UNNEEDED_OPERATORS.contains(&operator) || operator == "BI" => Vec::new(),
        _ => vec![operation],
    }
}

fn has_text(runs: &[Run]) -> bool {
    let letters = runs.iter().flat_map(|run| run.text.chars()).filter(|c| c.is_alphabetic());
    letters.count() >= MIN_PAGE_LETTERS
}

fn name_pages(pages: &[u32]) -> String {
    let named: Vec<_> = pages.iter().take(MAX_PAGES_NAMED).map(u32::to_string).collect();
    let plural = if pages.len() > 1 { "s" } else { "" };
    let more = if pages.len() > named.len() { " and more" } else { "" };
    format!("page{plural} {}{more}", named.join(", "))
}
