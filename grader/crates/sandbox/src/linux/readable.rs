//! Decides which of the host's files a program may read. The full and the partial level enforce the
//! same decision.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use judge_base::os::Canonical;
use judge_model::isolation::HiddenPaths;
use serde::{Deserialize, Serialize};

use crate::scratch::HOST_FOLDER_PREFIX;

/// The folders that programs and their toolchains need on any system.
const SYSTEM_FOLDERS: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
];
/// The entries of /etc that are shown have names that start like this. The rest may hold secrets.
const ETC_PREFIXES: &[&str] = &[
    "ld.so.",
    "ld-musl",
    "alternatives",
    "java",
    "crypto-policies",
    "fpc",
    "mono",
    "php",
];
/// The places of OpenSSL's settings. Node.js ends if it is refused this file, although it goes on
/// if the file does not exist.
const OPENSSL_SETTINGS: &[&str] = &["/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf"];
/// The list of GHC's installed libraries, which Debian keeps outside /usr.
const GHC_PACKAGES: &str = "/var/lib/ghc/package.conf.d";
/// How many symbolic links one path may lead through, as in the kernel.
const MAX_LINKS: usize = 40;
/// The host's temporary folder. Other runs may keep their files here, so it is never shown whole.
static HOST_TEMPORARY: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::temp_dir().canonical().ok());

/// The host's files that a program may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReadablePaths {
    /// The canonical files and folders that are readable whole. None lies inside another.
    #[serde(with = "super::bytes")]
    pub(super) paths: BTreeSet<PathBuf>,
    /// The symbolic links that lead to `paths`, each with its target.
    #[serde(with = "super::bytes")]
    pub(super) links: BTreeMap<PathBuf, PathBuf>,
}

impl ReadablePaths {
    /// Collects the system's folders and the absolute paths in `wanted`, without the hidden paths.
    pub fn new<'a>(wanted: impl IntoIterator<Item = &'a PathBuf>, hidden: &HiddenPaths) -> Self {
        let is_needed = |name: &str| ETC_PREFIXES.iter().any(|start| name.starts_with(start));
        let settings = children(Path::new("/etc"))
            .filter(|entry| entry.file_name().to_str().is_some_and(is_needed));
        let system = SYSTEM_FOLDERS
            .iter()
            .chain(OPENSSL_SETTINGS)
            .chain([&GHC_PACKAGES])
            .map(PathBuf::from)
            .chain(settings.map(|entry| entry.path()));
        let mut readable = Self::default();
        for path in system.chain(wanted.into_iter().cloned()) {
            if let Some(real) = readable.follow(&path) {
                readable.add(real, hidden);
            }
        }
        let all = readable.paths.clone();
        let is_outermost = |path: &Path| !path.ancestors().skip(1).any(|outer| all.contains(outer));
        readable.paths.retain(|path| is_outermost(path));
        readable.links.retain(|link, _| is_outermost(link));
        readable
    }

    /// Resolves a path as the kernel would, and notes each link on the way.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        let mut rest = path.to_owned();
        let mut links = Vec::new();
        while let Some(part) = rest.components().next() {
            let mut after: PathBuf = rest.components().skip(1).collect();
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                part => real.push(part),
            }
            if real.symlink_metadata().ok()?.is_symlink() {
                if links.len() >= MAX_LINKS {
                    return None;
                }
                let target = real.read_link().ok()?;
                after = target.join(after);
                links.push((real.clone(), target));
                real.pop();
            }
            rest = after;
        }
        self.links.extend(links);
        Some(real)
    }

    /// Makes a canonical path readable. If it is a folder that holds something hidden, or that
    /// other runs share, its entries are added one by one instead.
    fn add(&mut self, path: PathBuf, hidden: &HiddenPaths) {
        let is_special = ["/proc", "/sys", "/dev", "/judge"]
            .iter()
            .any(|own| path.starts_with(own));
        if (is_special && !path.starts_with("/dev/shm/")) || hidden.files.contains(&path) {
            return;
        }
        // A path's descendants come directly after it in a sorted set.
        let holds = |set: &BTreeSet<PathBuf>| {
            let next = set
                .range::<Path, _>((Bound::Excluded(path.as_path()), Bound::Unbounded))
                .next();
            next.is_some_and(|next| next.starts_with(&path))
        };
        let is_shared = ["/tmp", "/dev/shm"]
            .iter()
            .any(|shared| path == Path::new(shared))
            || HOST_TEMPORARY
                .as_ref()
                .is_some_and(|temporary| temporary.starts_with(&path))
            || path.parent().is_none();
        if !is_shared && !holds(&hidden.folders) && !holds(&hidden.files) {
            self.paths.insert(path);
            return;
        }
        for child in children(&path).map(|entry| entry.path()) {
            if let Ok(target) = child.read_link() {
                self.links.insert(child, target);
            } else if !hidden.folders.contains(&child) && !is_a_sandbox(&child) {
                self.add(child, hidden);
            }
        }
    }
}

/// Returns whether the path is the folder of a sandbox on the host.
fn is_a_sandbox(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.as_encoded_bytes()
            .starts_with(HOST_FOLDER_PREFIX.as_bytes())
    })
}

/// Returns the entries of a folder, or none if it cannot be read.
fn children(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}
