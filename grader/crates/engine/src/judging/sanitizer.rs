//! Shortens a report of AddressSanitizer, which fills several screens, to what explains the fault.

use std::path::PathBuf;
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use memchr::{memmem, memrchr};
use regex_lite::Regex;

/// The most lines that are kept of a report.
const MAX_LINES: usize = 16;

/// Splits standard error into what the program wrote, and the report that follows it, if any.
pub fn split(stderr: &[u8]) -> (&[u8], &[u8]) {
    let Some(sign) = memmem::find(stderr, b"==ERROR: AddressSanitizer") else {
        return (stderr, &[]);
    };
    let start = memrchr(b'\n', &stderr[..sign]).map_or(0, |end| end + 1);
    let (mut own, report) = stderr.split_at(start);
    let rule = [&[b'='; 65][..], b"\n"].concat();
    for opening in [&rule[..], b"AddressSanitizer:DEADLYSIGNAL\n"] {
        own = own.strip_suffix(opening).unwrap_or(own);
    }
    (own, report)
}

/// Returns a report's causes, and its calls in these sources. The rest is addresses, the libraries'
/// calls and a map of the memory. With no sources, it keeps every call.
pub fn essence(report: &[u8], sources: &[&PathBuf]) -> String {
    static ADDRESSES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^==\d+==| on (unknown )?address 0x.*| at 0x.*|0x[0-9a-f]+ in | \[0x.*\)")
    });
    let is_in_source = |call: &str| {
        let names = sources.iter().filter_map(|source| source.file_name());
        let mut places = names.map(|name| format!("{}:", name.display()));
        places.any(|place| {
            [" ", "/"]
                .iter()
                .any(|start| call.contains(&format!("{start}{place}")))
        })
    };
    let is_telling = |line: &&str| match line.trim() {
        "" | "AddressSanitizer can not provide additional info." => false,
        call if call.starts_with('#') => sources.is_empty() || is_in_source(call),
        _ => true,
    };
    let report = String::from_utf8_lossy(report);
    let lines = report
        .lines()
        .take_while(|line| !line.starts_with("SUMMARY:"));
    let lines = lines.filter(is_telling).take(MAX_LINES);
    Vec::from_iter(lines.map(|line| ADDRESSES.replace_all(line, ""))).join("\n")
}
