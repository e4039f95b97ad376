//! The kinds of task. Code that depends on the kind matches on [`TaskKind`], and never infers it
//! from other fields.

use judge_compare::Standard;

use super::{Protocol, TaskRules};
use crate::program::Role;

/// How a solution is run on a case, and how its output is checked.
///
/// `P` is a program of the jury: a source in the model, and a built program in the engine.
#[derive(Clone, Debug)]
pub enum TaskKind<P> {
    /// The solution reads the input and writes an output.
    Batch {
        /// What decides on the output.
        check: OutputCheck<P>,
        /// How often the checker may have the solution run on one case, if it may ask for more than
        /// one run.
        max_passes: Option<u32>,
    },
    /// The solution talks to an interactor, which alone sees the input.
    Interactive {
        /// The program that the solution talks to.
        interactor: P,
        /// What decides on the file that the interactor writes. Without it, the interactor decides
        /// alone.
        check: Option<OutputCheck<P>>,
        /// How often the interactor may have the solution run on one case, if it may ask for more
        /// than one run.
        max_passes: Option<u32>,
    },
    /// The solution is the outputs themselves. A program may stand in for them, and then runs as in
    /// a batch task.
    OutputOnly {
        /// What decides on each output.
        check: OutputCheck<P>,
    },
    /// Copies of the solution, each in a sandbox of its own, talk to a manager through named pipes.
    Communication {
        /// The program that alone sees the input.
        manager: P,
        /// How many copies run at once.
        processes: u32,
        /// What decides on the manager's output. Without it, the manager decides alone.
        check: Option<OutputCheck<P>>,
    },
    /// The solution's functions are called from another sandbox.
    Tested {
        /// The program that holds the tests, makes the calls and decides.
        tester: P,
    },
}

/// What decides whether an output is right.
#[derive(Clone, Debug)]
pub enum OutputCheck<P> {
    /// The output is compared with the answer, by the rule of the case.
    Compare,
    /// A built-in version of one of testlib's checkers decides.
    Standard(Standard),
    /// A checker of the problem decides.
    Checker(P),
    /// A checker of the problem gives a score that has no ceiling. It needs no answer.
    Scorer(P),
}

impl<P> TaskKind<P> {
    /// Returns the kind of task that has these rules and programs.
    pub fn new(rules: &TaskRules, checker: Option<P>, interactor: Option<P>) -> Self {
        // Only a program can ask for another pass.
        let max_passes = if checker.is_some() || interactor.is_some() {
            rules.max_passes
        } else {
            None
        };
        let check = match checker {
            Some(checker) if rules.has_no_ceiling() => Some(OutputCheck::Scorer(checker)),
            Some(checker) => Some(OutputCheck::Checker(checker)),
            None => rules.standard.map(OutputCheck::Standard),
        };
        match interactor {
            Some(tester) if rules.has_tester => Self::Tested { tester },
            Some(manager) if rules.protocol == Protocol::Cms => Self::Communication {
                manager,
                processes: rules.processes.unwrap_or(1),
                check,
            },
            None if rules.is_output_only => Self::OutputOnly {
                check: check.unwrap_or(OutputCheck::Compare),
            },
            Some(interactor) => Self::Interactive {
                interactor,
                check,
                max_passes,
            },
            None => Self::Batch {
                check: check.unwrap_or(OutputCheck::Compare),
                max_passes,
            },
        }
    }

    /// Returns what decides on the output of the last pass, unless an interactor decides alone.
    pub fn check(&self) -> Option<&OutputCheck<P>> {
        match self {
            Self::Batch { check, .. } | Self::OutputOnly { check } => Some(check),
            Self::Interactive { check, .. } | Self::Communication { check, .. } => check.as_ref(),
            Self::Tested { .. } => None,
        }
    }

    /// Returns the checker, if there is one.
    pub fn checker(&self) -> Option<&P> {
        match self.check()? {
            OutputCheck::Checker(checker) | OutputCheck::Scorer(checker) => Some(checker),
            OutputCheck::Compare | OutputCheck::Standard(_) => None,
        }
    }

    /// Returns the interactor or the manager, if there is one.
    pub fn interactor(&self) -> Option<&P> {
        match self {
            Self::Batch { .. } | Self::OutputOnly { .. } | Self::Tested { .. } => None,
            Self::Communication { manager, .. } => Some(manager),
            Self::Interactive { interactor, .. } => Some(interactor),
        }
    }

    /// Returns the jury's programs, with the checker first.
    pub fn programs(&self) -> impl Iterator<Item = &P> {
        let others = match self {
            Self::Tested { tester } => Some(tester),
            _ => self.interactor(),
        };
        self.checker().into_iter().chain(others)
    }

    /// Returns how often a solution may be run on one case, if the jury may ask for more than one
    /// run.
    pub fn max_passes(&self) -> Option<u32> {
        match self {
            Self::Batch { max_passes, .. } | Self::Interactive { max_passes, .. } => *max_passes,
            Self::OutputOnly { .. } | Self::Communication { .. } | Self::Tested { .. } => None,
        }
    }

    /// Returns whether a case cannot be judged without an answer. Otherwise a missing answer is an
    /// empty file.
    pub fn requires_answers(&self) -> bool {
        match self {
            Self::Batch { check, .. } | Self::OutputOnly { check } => {
                !matches!(check, OutputCheck::Scorer(_))
            }
            Self::Interactive { .. } | Self::Communication { .. } | Self::Tested { .. } => false,
        }
    }

    /// Returns whether an answer is of any use, so that the reference should write one for a new
    /// case.
    pub fn uses_answers(&self) -> bool {
        self.check().is_some()
    }

    /// Returns the same kind of task, with each program replaced by what `convert` makes of it.
    pub fn try_map<Q, E>(
        &self,
        mut convert: impl FnMut(Role, &P) -> Result<Q, E>,
    ) -> Result<TaskKind<Q>, E> {
        let mut convert_check = |check: &OutputCheck<P>| {
            Ok(match check {
                OutputCheck::Compare => OutputCheck::Compare,
                OutputCheck::Standard(standard) => OutputCheck::Standard(*standard),
                OutputCheck::Scorer(checker) => {
                    OutputCheck::Scorer(convert(Role::Checker, checker)?)
                }
                OutputCheck::Checker(checker) => {
                    OutputCheck::Checker(convert(Role::Checker, checker)?)
                }
            })
        };
        Ok(match self {
            Self::Batch { check, max_passes } => TaskKind::Batch {
                check: convert_check(check)?,
                max_passes: *max_passes,
            },
            Self::Interactive {
                interactor,
                check,
                max_passes,
            } => TaskKind::Interactive {
                check: check.as_ref().map(convert_check).transpose()?,
                interactor: convert(Role::Interactor, interactor)?,
                max_passes: *max_passes,
            },
            Self::OutputOnly { check } => TaskKind::OutputOnly {
                check: convert_check(check)?,
            },
            Self::Communication {
                manager,
                processes,
                check,
            } => TaskKind::Communication {
                check: check.as_ref().map(convert_check).transpose()?,
                manager: convert(Role::Manager, manager)?,
                processes: *processes,
            },
            Self::Tested { tester } => TaskKind::Tested {
                tester: convert(Role::Interactor, tester)?,
            },
        })
    }
}
