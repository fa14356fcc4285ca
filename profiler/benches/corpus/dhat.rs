//! What valgrind's DHAT counts for a program, with its own unwinder and its own reading of the debug information.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// DHAT's figures.
pub struct Dhat {
    pub allocations: u64,
    pub bytes: u64,
    pub peak: u64,
    /// Each line under the root, as `FILE:LINE`, with its allocations, the busiest first.
    pub lines: Vec<(String, u64)>,
}

/// Runs a program that was built with line tables in the workspace at `root`.
pub fn dhat(program: &Path, arguments: &[&str], root: &Path) -> Dhat {
    let output = root.join("dhat.json");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["-q", "--tool=dhat", "--num-callers=120", "--read-inline-info=yes", "--fullpath-after="]);
    valgrind.arg(format!("--dhat-out-file={}", output.display())).arg(program).args(arguments);
    assert!(valgrind.output().expect("valgrind is installed").status.success());
    let report: Value = serde_json::from_slice(&fs::read(output).unwrap()).unwrap();

    // A frame reads `0x1234: function (FILE:LINE)`.
    let own_line = |frame: &Value| {
        let (file, line) = frame.as_str()?.strip_suffix(')')?.rsplit_once('(')?.1.rsplit_once(':')?;
        let path = root.join(file).canonicalize().ok()?;
        let (name, text) = (path.strip_prefix(root).ok()?, fs::read_to_string(&path).ok()?);
        // The line is in a function, or else in a type whose derive wrote the code.
        let above = text.lines().take(line.parse().ok()?).filter(|code| !code.trim_start().starts_with("//"));
        let opening = above.filter(|code| code.contains("derive(") || code.contains("fn ")).last()?;
        (!opening.contains("derive(")).then(|| format!("{}:{line}", name.display()))
    };
    let frames: Vec<Option<String>> = report["ftbl"].as_array().unwrap().iter().map(own_line).collect();
    let points = report["pps"].as_array().unwrap();
    let mut lines = BTreeMap::new();
    for point in points {
        let mut stack = point["fs"].as_array().unwrap().iter();
        if let Some(line) = stack.find_map(|frame| frames[frame.as_u64().unwrap() as usize].clone()) {
            *lines.entry(line).or_default() += point["tbk"].as_u64().unwrap();
        }
    }
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_by_key(|&(_, allocations)| Reverse(allocations));
    let sum = |key: &str| points.iter().map(|point| point[key].as_u64().unwrap()).sum();
    Dhat { allocations: sum("tbk"), bytes: sum("tb"), peak: sum("gb"), lines }
}
