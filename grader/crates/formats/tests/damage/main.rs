//! However a file from outside is damaged, a reader takes it or blames the input. It never panics.

mod classes;
mod data_sets;
mod editors;
mod packages;

use std::io::{Cursor, Write};
use std::path::PathBuf;

use judge_base::cache::{self, Cache};
use judge_base::cancel::CancelToken;
use judge_base::error::{ErrorKind, Result};
use judge_base::os::Canonical;
use judge_base::text::testing::for_each_damaged;
use judge_formats::{LoadMode, Loader, Workspace};
use judge_model::problem::Settings;
use tempfile::TempDir;

/// A temporary folder, with all that a reader needs.
struct Desk {
    root: PathBuf,
    workspace: Workspace,
    cache: Cache,
    flags: Settings,
    cancel: CancelToken,
    _folder: TempDir,
}

impl Desk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let top = folder.path().canonical().unwrap();
        // A damaged path may climb a few folders.
        let (root, cache) = (top.join("a/b/desk"), top.join("a/b/cache"));
        std::fs::create_dir_all(&root).unwrap();
        std::fs::create_dir_all(&cache).unwrap();
        Self {
            workspace: Workspace::around(&root).unwrap(),
            root,
            cache: Cache::in_folder(&cache, cache::DEFAULT_LIMIT),
            flags: Settings::default(),
            cancel: CancelToken::default(),
            _folder: folder,
        }
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    fn loader(&self) -> Loader<'_> {
        Loader {
            workspace: &self.workspace,
            cache: &self.cache,
            flags: &self.flags,
            load_mode: LoadMode::Whole,
            cancel: &self.cancel,
        }
    }
}

/// Checks that `read` takes `sound`, and that it takes or refuses each damaged copy as bad input.
/// Returns how many it has refused.
fn survives(sound: impl AsRef<[u8]>, count: u64, read: impl Fn(&[u8]) -> Result<()>) -> u64 {
    read(sound.as_ref()).unwrap();
    let mut refusals = 0;
    for_each_damaged(&sound, count, |copy| {
        if let Err(error) = read(copy) {
            assert_eq!(error.kind, ErrorKind::Input, "{error}");
            refusals += 1;
        }
    });
    refusals
}

/// Returns an archive of files, each with its name. A name that comes again is left out.
fn zipped<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    let options = options.compression_method(zip::CompressionMethod::Stored);
    for (name, content) in files {
        if zip.start_file(name, options).is_ok() {
            zip.write_all(content).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Returns an archive with a file for each line of `names`, other than one that climbs.
fn zip_of_names(names: &[u8], folder: &str) -> Vec<u8> {
    let names = String::from_utf8_lossy(names);
    let names = names.lines().filter(|name| !name.contains("../"));
    let names = Vec::from_iter(names.map(|name| format!("{folder}/{name}")));
    zipped(names.iter().map(|name| (&**name, &b"1\n"[..])))
}
