//! Finds the data files of a DMOJ problem, which lie in its folder or in its archive.

use std::path::PathBuf;
use std::sync::Arc;

use judge_base::error::Result;
use judge_model::problem::Problem;

use crate::format::ReadRequest;
use crate::shared::archive;
use crate::shared::files::empty_file;
use crate::shared::package::Package;
use crate::shared::yaml::Value;

/// The places in which a name is looked up.
pub struct DataFiles<'a> {
    /// The problem's folder, which comes first.
    pub package: &'a Package<'a>,
    /// The archive's path, and its copy in the cache.
    archive: Option<(PathBuf, Package<'a>)>,
    /// An empty file, which is the input or the answer of a case that names none.
    pub empty: PathBuf,
}

impl<'a> DataFiles<'a> {
    /// Unpacks the archive that `name` gives. The problem keeps it in the cache, and hides it.
    pub fn open(
        request: &'a ReadRequest<'a>,
        name: Option<Value>,
        problem: &mut Problem,
    ) -> Result<Self> {
        let package = &request.package;
        let (empty, entry) = empty_file(request.cache)?;
        problem.preparation.entries.push(Arc::new(entry));
        let mut files = Self {
            package,
            archive: None,
            empty,
        };
        if let Some(name) = name {
            let path = package.file(name.text()?)?;
            let (entry, root) = archive::unpack(&path, request.cache, request.cancel)?;
            problem.hidden.hide_folder(&entry.path);
            problem.hidden.files.insert(path.clone());
            problem.preparation.entries.push(Arc::new(entry));
            files.archive = Some((path, Package::new(&root, package.languages)));
        }
        Ok(files)
    }

    /// The canonical path of a file, which must exist.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        if self.package.find(name)?.is_none()
            && let Some((_, archive)) = &self.archive
            && archive.find(name)?.is_some()
        {
            return archive.file(name);
        }
        self.package.file(name)
    }

    /// The names of the files in the archive.
    pub fn archived_names(&self) -> Vec<String> {
        let names = self
            .archive
            .as_ref()
            .and_then(|(path, _)| archive::file_names(path));
        names.unwrap_or_default()
    }
}
