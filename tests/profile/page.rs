//! The page that `--html` writes, in Chromium.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const MAIN: &str = r#"use std::hint::black_box;
#[inline(never)]
fn many() { for _ in 0..900 { black_box(Box::new(1u8)); } } // </td><script>document.title = "broken"</script>
#[inline(never)]
fn large() { for _ in 0..100 { black_box(vec![1u8; 5000]); } }
fn main() { many(); large(); }
"#;

/// Uses the page as a reader would, and leaves what it saw as the document's only text.
const READER: &str = r##"<script>
const order = () => [...document.querySelectorAll("#hotspots td a")].map((link) => link.textContent);
const button = (within, text) => [...document.querySelectorAll(within + " button")].find((it) => it.textContent === text);
const width = (name) => Math.round(100 * button("#flame", name).offsetWidth / button("#flame", "all").offsetWidth);
const seen = { title: document.title, first: order(), widths: [width("many"), width("large")] };
button("#hotspots", "Bytes").click();
seen.byBytes = order();
button("#hotspots", "Bytes").click();
seen.reversed = order();
button("#flame", "large").click();
seen.zoomed = [width("many"), width("large")];
const line = document.querySelector(document.querySelector("#hotspots td a").hash);
seen.sourceIsText = line.textContent.includes('</td><scr' + 'ipt>document.title = "broken"');
seen.requests = performance.getEntriesByType("resource").length;
document.body.textContent = JSON.stringify(seen);
</script>"##;

#[test]
#[ignore = "needs Chromium"]
fn the_page_sorts_zooms_and_shows_source_as_text() {
    let sandbox = Sandbox::binary(MAIN);
    sandbox.run("profile --workload bin:subject --html report.html").expect(0, &[]);
    sandbox.write("report.html", &(sandbox.read("report.html") + READER));

    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --user-data-dir=browser --dump-dom";
    let mut chromium = sandbox.program(option_env!("CHROMIUM").unwrap_or("chromium"), flags);
    // Chromium's own sandbox refuses to start as root.
    chromium.args((sandbox.root.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let output = chromium.arg(sandbox.root.join("report.html")).output().expect("chromium is installed");
    let document = Ran::from(output).expect(0, &["<body>"]).stdout;
    let seen = document.split("<body>").nth(1).and_then(|rest| rest.split("</body>").next()).unwrap();
    let (many, large) = ("src/main.rs:3", "src/main.rs:5");
    let expected = json!({
        "title": "Allocations of bin:subject",
        "first": [many, large], "byBytes": [large, many], "reversed": [many, large],
        "widths": [90, 10], "zoomed": [0, 100],
        "sourceIsText": true, "requests": 0,
    });
    assert_eq!(serde_json::from_str::<Value>(seen).expect(seen), expected);
}
