//! Runs a generator that decides by itself what it writes. Its results are kept in the cache.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::units::MIB;
use judge_model::problem::{Discovery, DiscoveryRun, Problem};
use judge_model::program::Role;

use crate::build::Program;
use crate::judging::data;
use crate::judging::decide::VerdictLimits;
use crate::tools::failed;
use crate::{Engine, Event, WorkerThread, worker};

// One run may write all tests of a problem, so it gets more time than other generators do.
const TIME: Duration = Duration::from_secs(300);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 1024 * MIB;

impl Engine {
    /// Runs the generator unless the cache has its results, and lets the format complete the cases.
    pub(super) fn discover_tests(
        &self,
        problem: &mut Problem,
        discovery: &Discovery,
    ) -> Result<()> {
        let mut runs = Vec::new();
        for run in &discovery.runs {
            let stdin = run.stdin.as_deref().map(Digest::of_file).transpose()?;
            runs.push((&run.arguments, stdin));
        }
        let program = self.builder().bundle(&discovery.generator)?.digest()?;
        let key = Digest::of(&(program, runs))?;
        let fill = |results: &Path| {
            let generator = self.on_one_worker(|worker| {
                worker.build_helper(Role::Generator, &discovery.generator)
            })?;
            self.tell(Event::Doing(&format!(
                "generating the tests of {}",
                problem.name
            )));
            let runs = Vec::from_iter(discovery.runs.iter().enumerate());
            self.map(&runs, |worker, &(index, run)| {
                worker.discover(&generator, run, results, index)
            })?;
            Ok(())
        };
        let entry = self.builder().cache.find_or_make("inputs", &key, fill)?;
        (discovery.complete)(problem, &entry.path)?;
        problem.hidden.hide_folder(&entry.path);
        problem.preparation.entries.push(Arc::new(entry));
        Ok(())
    }
}

impl WorkerThread<'_> {
    /// Runs the generator once, and stores its streams and its files in the folder `results`.
    fn discover(
        &self,
        generator: &Arc<Program>,
        run: &DiscoveryRun,
        results: &Path,
        index: usize,
    ) -> Result<()> {
        let stdin = match &run.stdin {
            Some(path) => {
                data::private_copy(self.backend(), fs_err::File::open(path)?.file(), true)?
            }
            None => self.empty_file()?,
        };
        let stderr = Arc::new(self.empty_file()?);
        let resources = worker::resource_limits(TIME, TIME, MEMORY, OUTPUT, 0);
        let mut sandbox = self.acquire(generator, resources)?;
        sandbox.stderr_copy = Some(stderr.clone());
        let (result, stdout) = sandbox.run(&run.arguments, &stdin)?;
        let limits = VerdictLimits::of_helper(resources, None);
        if let Some(error) = failed(Role::Generator, &result, &limits) {
            return Err(error);
        }
        let [stdout_path, stderr_path] = Discovery::streams(results, index);
        store(&stdout, &stdout_path)?;
        store(&stderr, &stderr_path)?;
        let scratch = sandbox.scratch();
        for name in scratch.files() {
            if let Some(file) = scratch.open(&name) {
                store(&file, &Discovery::files(results, index).join(name))?;
            }
        }
        Ok(())
    }
}

/// Copies a file to a path, and makes the folders above it.
fn store(content: &File, path: &Path) -> Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path)).map_err(Error::storage)?;
    data::store(content, path)
}
