//! `judge grade` on the downloads of course systems, and what it gives back to them.

mod downloads;
mod gradebooks;
mod regrading;
mod reruns;

use std::io::{Cursor, Write};

use crate::support::{Desk, Outcome};

const RIGHT: &str =
    "#include <stdio.h>\nint main(){int a,b;scanf(\"%d%d\",&a,&b);printf(\"%d\\n\",a+b);}\n";
const WRONG: &str = "int main(){return 0;}\n";
/// Passes only the first of the two cases.
const HALF: &str = "#include <stdio.h>\nint main(){puts(\"3\");}\n";

/// A desk with two cases in `sum`, and these files.
fn desk_with(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.case("sum/1", "1 2\n", "3\n");
    desk.case("sum/2", "2 2\n", "4\n");
    for (name, content) in files {
        desk.write(name, content);
    }
    desk
}

fn zipped<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each result as `person/id=status`, followed by what the download told.
fn marks(outcome: &Outcome) -> Vec<String> {
    let line = |result: &serde_json::Value| {
        let text = |field: &str| result[field].as_str().unwrap_or_default();
        let status = result["submission"].as_str().unwrap_or(text("verdict"));
        let mut line = format!("{}/{}={status}", text("person"), text("person_id"));
        for field in ["late", "attempts", "submitted"] {
            if !result[field].is_null() {
                line += &format!(" {field}:{}", result[field].to_string().trim_matches('"'));
            }
        }
        line
    };
    outcome.results().iter().map(line).collect()
}
