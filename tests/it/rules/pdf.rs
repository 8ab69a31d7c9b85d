//! PDFs, written here by hand.

use std::fmt::Write;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::Home;

/// A page for each content stream. Each may draw the form `/Loop`, which draws itself.
fn pdf(pages: &[String], trailer: &str) -> String {
    let stream = |keys: &str, data: &str| {
        format!("<< {keys} /Length {} >>\nstream\n{data}\nendstream", data.len())
    };
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 6 + 2 * page)).collect();
    let resources = "/Resources << /Font << /F 3 0 R >> /XObject << /Loop 4 0 R >> >>";
    let key = "ab".repeat(32);
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!(
            "<< /Type /Pages /Kids [{}] /Count {} /MediaBox [0 0 595 842] {resources} >>",
            kids.join(" "),
            pages.len()
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
        stream("/Subtype /Form", "/Loop Do"),
        format!("<< /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"),
    ];
    for content in pages {
        objects
            .push(format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>", objects.len() + 2));
        objects.push(stream("", content));
    }
    let (mut file, size) = (String::from("%PDF-1.4\n"), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        writeln!(table, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let start = file.len();
    format!(
        "{file}{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF\n"
    )
}

/// Lines 12 points apart from a height of 700, with a header and footer. A tab starts a new cell.
fn page(number: u32, lines: &[&str]) -> String {
    let text = |x: usize, y: usize, text: &str| format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n");
    let mut content = text(50, 800, "Valley League Regulations");
    for (row, line) in lines.iter().enumerate() {
        for (column, cell) in line.split('\t').enumerate() {
            content += &text(50 + 100 * column, 700 - 12 * row, cell);
        }
    }
    content + &text(280, 30, &format!("{number} / 3"))
}

#[test]
fn clauses_cross_pages_and_lose_only_furniture_and_struck_out_text() {
    let contents = page(1, &["Contents", "1. DRIVING\t2", "2. PENALTIES\t3"]);
    let second = page(
        2,
        &[
            "1. DRIVING",
            "1.1 A driver who ignores the \\256rst warning is dealt with under Article",
            "2.1. The stewards tell the team.",
            "1.2 Blocking is allowed.",
            "1.2 A car that has left the track may come back onto it only",
        ],
    );
    let third = page(
        3,
        &[
            "when that is safe.",
            "",
            "2. PENALTIES",
            "2.1 These apply:",
            "",
            "Offence\tFirst\tSecond",
            "Blocking\t\tBan",
        ],
    );
    let home = Home::new();
    home.put("rules/book.bin", pdf(&[contents, second + "48 667 200 0.5 re f*", third], ""));
    home.index();
    assert_eq!(
        home.sql("SELECT clause, title, page, text FROM clauses ORDER BY position"),
        [
            "1.1|DRIVING|2|A driver who ignores the first warning is dealt with under Article 2.1. The stewards tell the team.",
            "1.2|DRIVING|2|A car that has left the track may come back onto it only when that is safe.",
            "2.1|PENALTIES|3|These apply:\nOffence | First | Second\nBlocking | — | Ban",
        ]
    );
}

#[test]
fn a_pdf_that_cannot_be_read_is_a_problem_and_no_more() {
    let home = Home::new();
    let good =
        [String::from("BT /F 10 Tf 12 TL 50 700 Td (1.1 Leave room) Tj (for other cars.) ' ET")];
    home.put("rules/1-cut.pdf", &pdf(&good, "")[..300]);
    home.put("rules/2-locked.pdf", pdf(&good, "/Encrypt 5 0 R /ID [<00> <00>]"));
    home.put("rules/3-scanned.pdf", pdf(&["0 0 595 842 re f".into()], ""));
    home.put("rules/4-endless.pdf", pdf(&["/Loop Do".into()], ""));
    home.put(
        "rules/5-partly.pdf",
        pdf(&[good[0].clone(), "BT /Missing 10 Tf (x) Tj ET".into()], ""),
    );
    home.fails(&["index"]);
    let problems = home.sql("SELECT message FROM problems ORDER BY path");
    assert_eq!(problems.len(), 5, "{problems:?}");
    for (problem, cause) in
        problems.iter().zip(["cut short", "password", "OCR", "export it again", "page 2"])
    {
        assert!(problem.contains(cause), "{problem}");
    }
    assert_eq!(
        home.sql("SELECT rulebook, text FROM clauses WHERE clause = '1.1'"),
        ["5-partly|Leave room for other cars."]
    );
}

#[test]
fn a_short_page_loses_its_footer_and_a_damaged_one_is_named() {
    let pages =
        [page(1, &["1.1 Leave room.", "1.2 Be fair.", "1.3 Be safe."]), page(2, &["1.4 Be slow."])];
    let sound = pdf(&pages, "");
    let home = Home::new();
    home.put("rules/a.pdf", &sound);
    home.put("rules/b.pdf", sound.replace("(1.4 Be", "]1.4 Be"));
    home.put("rules/c.pdf", sound.replace("/Contents 9", "/Contents 0"));
    home.put("rules/d.pdf", sound.replace("8 0 R]", "0 0 R]"));
    home.fails(&["index"]);
    assert_eq!(home.sql("SELECT rulebook, text FROM clauses WHERE clause = '1.4'"), ["a|Be slow."]);
    assert_eq!(home.count("clauses WHERE clause = '1.1'"), 4);
    let unread = "page 2 of this PDF could not be read in full; export it again";
    assert_eq!(
        home.sql("SELECT message FROM problems ORDER BY path"),
        [unread, unread, "only 1 of this PDF's 2 pages were found; export it again"]
    );
}

#[test]
fn every_mutation_of_a_pdf_ends_as_clauses_or_a_problem() {
    const MUTANTS: usize = 40;
    let lines =
        ["1. DRIVING", "1.1 Leave room for other cars.", "", "Offence\tFirst", "Blocking\tBan"];
    let sound = pdf(&[page(1, &lines), page(2, &["1.2 Use the pit limiter."])], "").into_bytes();
    let (home, mut rng) = (Home::new(), StdRng::seed_from_u64(1));
    for n in 0..MUTANTS {
        let mut bytes = sound.clone();
        for _ in 0..=n % 3 {
            bytes[rng.random_range(0..sound.len())] ^= 1 << rng.random_range(0..8);
        }
        if n % 5 == 0 {
            bytes.truncate(rng.random_range(1..sound.len()));
        }
        home.put(&format!("rules/{n}.pdf"), bytes);
    }
    home.fails(&["index"]);
    let accounted = "files WHERE caught_up
        AND (id IN (SELECT file_id FROM clauses) OR path IN (SELECT path FROM problems))";
    assert_eq!(home.count(accounted), MUTANTS);
    assert!(home.count("clauses WHERE text = 'Use the pit limiter.'") > 0);
    home.assert_sound();
}
