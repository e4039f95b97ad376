//! Puts the files of a person's last attempt into one folder, under the names that the person gave
//! them, and opens the person's own archives there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::litter::is_litter;
use judge_model::report::HandIn;

use super::{System, Upload};
use crate::shared::archive::{self, Limits};
use crate::shared::files::file_name;

/// What all the archives of one person may hold together.
const LIMITS: Limits = Limits {
    files: 5000,
    bytes: 64 << 20,
    is_strangers: true,
};
/// How many archives may lie inside each other.
const MAX_NESTING: usize = 2;
/// The extensions of the archives that judge does not open.
const OTHER_ARCHIVES: [&str; 7] = ["rar", "7z", "tar", "gz", "tgz", "bz2", "xz"];

/// The uploads of one person, parted into those that count and those that were replaced.
pub struct Attempts {
    counting: Vec<Upload>,
    replaced: Vec<Upload>,
    /// Whether several attempts count, because their times do not tell which is the last.
    is_in_doubt: bool,
    /// What the download tells of the last attempt.
    pub hand_in: HandIn,
    /// The person's name.
    pub name: String,
}

impl Attempts {
    /// Sorts the uploads of one person, of which there must be at least one.
    pub fn of(mut uploads: Vec<Upload>) -> Self {
        uploads.sort_by(|a, b| a.time.cmp(&b.time));
        let count =
            |uploads: &[Upload]| BTreeSet::from_iter(uploads.iter().map(|it| &it.attempt)).len();
        let last = uploads.last().cloned().unwrap_or_default();
        let attempts = count(&uploads) + last.earlier_attempts;
        let has_order = uploads.iter().all(|upload| upload.time.is_some());
        let (counting, replaced): (Vec<_>, _) = uploads
            .into_iter()
            .partition(|upload| !has_order || upload.time == last.time);
        Self {
            hand_in: HandIn {
                submitted: last.time.map(|time| time.chars().take(16).collect()),
                late: counting.iter().any(|upload| upload.is_late),
                attempts: (attempts > 1).then_some(attempts),
                person_id: Some(last.id.clone()),
            },
            name: if last.person.is_empty() {
                last.id
            } else {
                last.person
            },
            is_in_doubt: count(&counting) > 1,
            counting,
            replaced,
        }
    }

    /// Returns the folder of the last attempt, if the download has it as just one folder.
    pub fn only_folder(&self) -> Option<&Path> {
        match &self.counting[..] {
            [only] if only.path.is_dir() => Some(&only.path),
            _ => None,
        }
    }

    /// Returns the names of the files of the attempts that do not count.
    pub fn replaced_files(&self) -> Vec<PathBuf> {
        self.replaced
            .iter()
            .flat_map(files_of)
            .map(|(name, _)| name)
            .collect()
    }

    /// Copies the files that count into the new folder `to`. `problems` are in lower case.
    pub fn copy(&self, to: &Path, system: System, problems: &[String]) -> Result<()> {
        fs_err::create_dir(to)?;
        let mut files = Vec::new();
        for upload in &self.counting {
            let folder = Path::new(if self.is_in_doubt {
                upload.attempt.as_str()
            } else {
                ""
            });
            files.extend(
                files_of(upload)
                    .into_iter()
                    .map(|(name, path)| (folder.join(name), path)),
            );
        }
        if system == System::Canvas {
            drop_counters(&mut files, problems);
        }
        for (index, (name, path)) in files.iter().enumerate() {
            let mut copy = to.join(name);
            // Two uploads may have one name, and neither may replace the other.
            if copy.exists() {
                copy = to.join(format!("upload {}", index + 1)).join(name);
            }
            fs_err::create_dir_all(copy.parent().unwrap_or(to))?;
            fs_err::copy(path, copy)?;
        }
        Ok(())
    }
}

/// Returns the regular files of an upload, each with the name that the person gave it.
fn files_of(upload: &Upload) -> Vec<(PathBuf, PathBuf)> {
    if let Some(name) = &upload.file_name {
        // The name may come from a receipt, so only its last part is taken.
        let name = Path::new(name).file_name().unwrap_or("upload".as_ref());
        let is_regular = upload.path.is_file() && !upload.path.is_symlink();
        return Vec::from_iter(is_regular.then(|| (name.into(), upload.path.clone())));
    }
    let inside = |path: PathBuf| Some((path.strip_prefix(&upload.path).ok()?.to_owned(), path));
    files_in(&upload.path)
        .into_iter()
        .filter_map(inside)
        .collect()
}

/// Returns the regular files below a folder, without litter.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    walk.filter_entry(|entry| !is_litter(entry.file_name()))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect()
}

/// Canvas renames a file that is handed in again from `Main.java` to `Main-1.java`, which breaks
/// imports. This gives it its name back, unless the number may be the person's own.
fn drop_counters(files: &mut [(PathBuf, PathBuf)], problems: &[String]) {
    let uncounted = |name: &Path| {
        let stem = name.file_stem()?.to_str()?;
        let (own, counter) = stem.rsplit_once('-')?;
        counter.parse::<u8>().ok()?;
        let is_own = own.is_empty() || problems.contains(&stem.to_lowercase());
        (!is_own).then_some(PathBuf::from(format!(
            "{own}.{}",
            name.extension()?.to_str()?
        )))
    };
    let mut uses: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for (name, _) in &*files {
        *uses
            .entry(uncounted(name).unwrap_or(name.clone()))
            .or_default() += 1;
    }
    for (name, _) in files {
        if let Some(own) = uncounted(name).filter(|own| uses[own] == 1) {
            *name = own;
        }
    }
}

/// Returns whether a file is an archive, whether or not judge can open it.
pub fn is_any_archive(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "zip" || OTHER_ARCHIVES.iter().any(|other| extension == *other)
}

/// Replaces each zip archive below `folder` with a folder of the same name that has its files.
/// Returns the archives that stay closed, each with the reason.
pub fn open_archives(folder: &Path, cancel: &CancelToken) -> Result<BTreeMap<PathBuf, String>> {
    let mut closed = BTreeMap::new();
    let mut left = LIMITS;
    let mut pending: Vec<(PathBuf, usize)> =
        files_in(folder).into_iter().map(|it| (it, 0)).collect();
    while let Some((file, nesting)) = pending.pop() {
        if !is_any_archive(&file) {
            continue;
        }
        let opened = if !archive::is_archive(&file) {
            Err(Error::input("judge opens only zip archives"))
        } else if nesting == MAX_NESTING {
            Err(Error::input(format!(
                "it lies inside {MAX_NESTING} other archives"
            )))
        } else {
            open_in_place(&file, &mut left, cancel)
        };
        match opened {
            Ok(()) => pending.extend(files_in(&file).into_iter().map(|it| (it, nesting + 1))),
            Err(error) if error.kind == ErrorKind::Input => {
                let name = file.strip_prefix(folder).unwrap_or(&file).to_owned();
                let reason = error
                    .message
                    .rsplit_once(&format!("{}: ", file_name(&file)));
                closed.insert(name, reason.map_or(&*error.message, |it| it.1).to_owned());
            }
            Err(error) => return Err(error),
        }
    }
    Ok(closed)
}

/// Replaces an archive with its files, and takes them from what is `left`. If that fails, the
/// archive stays and nothing of it is kept.
fn open_in_place(file: &Path, left: &mut Limits, cancel: &CancelToken) -> Result<()> {
    let draft = file.with_file_name(".opening");
    let extracted = archive::extract(file, &draft, left, cancel);
    if extracted.is_err() {
        let _ = fs_err::remove_dir_all(&draft);
        return extracted;
    }
    fs_err::remove_file(file)?;
    Ok(fs_err::rename(draft, file)?)
}
