//! The methods with which the engine and its worker threads start builds and report their progress.

use std::sync::Arc;

use judge_base::error::Result;
use judge_model::program::{Bundle, Role, Source};

use super::compiler::SandboxedCompiler;
use super::{BuildOutcome, BuildPlan, Program};
use crate::{Engine, EngineError, Event, WorkerThread};

impl Engine {
    /// Returns a program as plain data that can be kept, so that the same program is judged later.
    /// A Cargo target is built for this, and the user sees `name` meanwhile.
    pub fn snapshot(&self, name: &str, source: &Source) -> Result<Arc<Bundle>> {
        let announce = || self.tell(Event::Doing(&format!("compiling {name}")));
        let bundle = self.builder().snapshot(source, &announce);
        self.cancel_token().check().and(bundle)
    }

    /// Builds a problem's own programs, such as its checker, in parallel. The result has one item
    /// for each of `helpers`, which is `None` where there is no source.
    pub fn build_helpers(
        &self,
        helpers: &[(Role, Option<&Source>)],
    ) -> Result<Vec<Option<Arc<Program>>>> {
        self.map(helpers, |worker, (role, source)| match source {
            Some(source) => worker.build_helper(*role, source).map(Some),
            None => Ok(None),
        })
    }
}

impl WorkerThread<'_> {
    /// Builds a program, or finds it in the cache. The user sees `name` while it compiles.
    pub fn build(&self, name: &str, build_plan: &BuildPlan) -> Result<BuildOutcome> {
        self.build_in_role(name, build_plan, None)
    }

    fn build_in_role(
        &self,
        name: &str,
        build_plan: &BuildPlan,
        role: Option<Role>,
    ) -> Result<BuildOutcome> {
        let limits = match build_plan {
            BuildPlan::Sources { limits, .. } => *limits,
            _ => self.builder().limits,
        };
        let mut compiler = SandboxedCompiler::new(self, name, limits);
        compiler.builds_for_jury = matches!(
            role,
            Some(
                Role::Checker
                    | Role::Interactor
                    | Role::Manager
                    | Role::Generator
                    | Role::Validator
            )
        );
        let outcome = self.builder().build(build_plan, &compiler);
        if compiler.was_announced() {
            self.tell(Event::Doing(""));
        }
        // Ctrl-C also reaches Cargo, whose failure then says nothing about the source.
        self.cancel_token().check()?;
        if let Ok(BuildOutcome::Built(program)) = &outcome {
            for note in &program.notes {
                self.tell(Event::BuildNote {
                    program: name,
                    note,
                });
            }
        }
        outcome
    }

    /// Builds a program of the problem. A compile error in it is the judge's failure.
    pub fn build_helper(&self, role: Role, source: &Source) -> Result<Arc<Program>> {
        self.build_planned_helper(role, &self.builder().resolve_helper(role, source)?)
    }

    /// Does the same as [`Self::build_helper`], for a program that has been resolved already.
    pub(crate) fn build_planned_helper(
        &self,
        role: Role,
        build_plan: &BuildPlan,
    ) -> Result<Arc<Program>> {
        match self.build_in_role(&format!("the {role}"), build_plan, Some(role))? {
            BuildOutcome::Built(program) => Ok(program),
            BuildOutcome::CompileError(message) => {
                Err(EngineError::HelperDoesNotCompile { role, message }.into())
            }
        }
    }
}
