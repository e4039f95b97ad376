//! Tells a machine that is out of order from a problem that is broken.

use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::units::MIB;
use judge_model::program::{Language, Source};
use judge_sandbox::Exit;

use crate::build::Program;
use crate::{Engine, worker};

const TIME: Duration = Duration::from_secs(10);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = MIB;

impl Engine {
    /// Fails if this machine cannot make a sandbox now, or cannot start the language's tools in
    /// one.
    pub fn check_health(&self, language: Option<&Language>) -> Result<()> {
        let tools = language
            .map(|language| self.builder().tools_of(language))
            .transpose()?
            .unwrap_or_default();
        self.on_one_worker(|worker| {
            let resources = worker::resource_limits(TIME, TIME, MEMORY, OUTPUT, 0);
            worker
                .acquire(&Program::default().into(), resources)?
                .ensure_room(OUTPUT)?;

            for tool in tools.iter().flatten() {
                let path = tool.path.display().to_string();
                fs_err::metadata(&tool.path)?;
                let build_plan = self
                    .builder()
                    .resolve(&Source::Command(vec![path.clone(), "--version".into()]))?;
                let program = worker.build(&path, &build_plan)?.into_program()?;
                let (run, _) = worker
                    .acquire(&program, resources)?
                    .run(&[], &worker.empty_file()?)?;
                // Not every tool knows `--version`. These two codes mean that a script or a loader
                // found no program.
                if worker::was_killed(&run) || matches!(run.exit, Exit::Code(126 | 127)) {
                    return Err(Error::judge(format!("{path} does not start")));
                }
            }
            Ok(())
        })
    }
}
