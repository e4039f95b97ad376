//! A problem made ready for judging: its checker and interactor are built once, for all solutions.

use std::sync::{Arc, OnceLock};

use super::Slot;
use crate::error::{Error, Fault, Result};
use crate::problem::{Problem, Procedure};
use crate::program::{Program, Source};

pub struct Task {
    pub problem: Problem,
    jury: OnceLock<Result<Jury>>,
}

/// All that decides a case, besides the case's own data and terms.
pub struct Jury {
    pub procedure: Procedure,
    pub checker: Option<Arc<Program>>,
    pub interactor: Option<Arc<Program>>,
}

impl Task {
    pub fn new(problem: Problem) -> Arc<Self> {
        Arc::new(Self { problem, jury: OnceLock::new() })
    }

    pub fn jury(&self, slot: &Slot<'_>) -> Result<&Jury> {
        let method = &self.problem.method;
        let build =
            |role, source: &Option<Source>| source.as_ref().map(|source| slot.build_helper(role, source)).transpose();
        let assemble = || {
            Ok(Jury {
                procedure: method.procedure.clone(),
                checker: build("checker", &method.checker)?,
                interactor: build("interactor", &method.interactor)?,
            })
        };
        self.jury.get_or_init(assemble).as_ref().map_err(Error::clone)
    }
}

impl Slot<'_> {
    /// Builds a program that the judge relies on. Whatever is wrong with it is the judge's failure.
    pub fn build_helper(&self, role: &str, source: &Source) -> Result<Arc<Program>> {
        let as_judges = |error: Error| match error.fault {
            Fault::Input => Error { fault: Fault::Judge, ..error }.about(format!("the {role}")),
            _ => error.about(format!("the {role}")),
        };
        let recipe = self.engine.builder.resolve(source).map_err(as_judges)?;
        self.build(&format!("the {role}"), &recipe)?.map_err(|message| {
            let error = Error::judge(format!("the {role} does not compile:\n{message}"));
            if message.contains("testlib.h: No such file") {
                return error.remedy(format!(
                    "put testlib.h, from github.com/MikeMirzayanov/testlib, in the folder of the {role}'s source"
                ));
            }
            error
        })
    }
}
