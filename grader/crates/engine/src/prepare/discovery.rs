//! Runs a generator that decides by itself which inputs it writes. Its files are kept in the cache.

use std::path::Path;
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_model::problem::{Discovery, Problem};
use judge_model::program::Role;

use crate::judging::data;
use crate::{Engine, Event};

/// The folder of the cache entry that has the generator's files.
const FOLDER: &str = "files";

impl Engine {
    /// Runs the generator unless the cache has its files, and lets the format add the cases.
    pub(super) fn discover_tests(
        &self,
        problem: &mut Problem,
        discovery: &Discovery,
    ) -> Result<()> {
        let key = Digest::of(&self.builder().bundle(&discovery.generator)?.digest()?)?;
        let fill = |entry: &Path| {
            self.tell(Event::Doing(&format!(
                "generating the tests of {}",
                problem.name
            )));
            fs_err::create_dir(entry.join(FOLDER)).map_err(Error::storage)?;
            self.on_one_worker(|worker| {
                let generator = worker.build_helper(Role::Generator, &discovery.generator)?;
                worker.generate_into(&generator, &[], |_, scratch| {
                    for name in scratch.files() {
                        let (Some(file), Some(own_name)) = (scratch.open(&name), name.file_name())
                        else {
                            continue;
                        };
                        let copy = fs_err::File::create(entry.join(FOLDER).join(own_name));
                        data::copy(&file, copy.map_err(Error::storage)?.file(), true)
                            .map_err(Error::storage)?;
                    }
                    Ok(())
                })
            })
        };
        let entry = self.builder().cache.find_or_make("inputs", &key, fill)?;
        (discovery.complete)(problem, &entry.path.join(FOLDER))?;
        problem.hidden.hide_folder(&entry.path);
        problem.preparation.entries.push(Arc::new(entry));
        Ok(())
    }
}
