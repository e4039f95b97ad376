//! Notices a checker or interactor that was written for another judge.
//!
//! In the testlib protocol, exit code 0 accepts. The programs of many other judges always exit with
//! 0, or take their files in another order, so they would accept every output.
//!
//! What such a program prints ([`remarks`]) and what its source says ([`source`]) only raise a
//! suspicion. judge then runs it on wrong outputs ([`probes`](super::probes)). If its behaviour
//! confirms the suspicion, the case is a judge error that names the remedy.
//!
//! Nothing is remembered from one case to the next, so no verdict depends on the order of the
//! cases.

mod atcoder;
mod checker;
mod interactor;
mod remarks;
mod source;

use judge_model::problem::{Protocol, TaskRules};
use judge_model::program::Role;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;

pub use remarks::Remarks;

use super::checker::Examination;
use super::decide::CheckResult;

/// The remedy for most of the faults.
const USE_EXIT_CODES: &str = "make it exit with 0 for a right output and with 1 for a wrong one";

/// The words with which a doubt starts in the message of an accepted case.
const DOUBT: &str = "the result is in doubt: ";

/// Returns a note on the first accepted case that is in doubt. A report does not show the messages
/// of accepted cases, so the doubt would go unseen.
pub fn doubt_note(cases: &[CaseResult]) -> Option<String> {
    let mut accepted = cases.iter().filter(|case| case.verdict == Verdict::Ac);
    accepted.find_map(|case| Some(case.message[case.message.rfind(DOUBT)?..].to_owned()))
}

/// Whether the result of a checker or interactor means what the protocol takes it to mean.
///
/// Each text continues a sentence that starts with "the checker" or "the interactor".
enum Finding {
    /// Nothing speaks against the result.
    Sound,
    /// The result stands, but its message tells why it may be wrong.
    Doubt(String),
    /// The program follows another convention, so the result is a judge error.
    Fault(String),
}

impl Finding {
    /// Returns the result that the case gets, given the one that the program reported.
    fn apply(self, role: Role, mut result: CheckResult) -> CheckResult {
        match self {
            Self::Sound => result,
            Self::Doubt(doubt) => {
                if !result.message.is_empty() {
                    result.message += "; ";
                }
                result.message += &format!("{DOUBT}the {role} {doubt}");
                result
            }
            Self::Fault(fault) => {
                let mut message = format!("the {role} {fault}");
                if !result.message.is_empty() {
                    message += &format!("; it said: {}", result.message);
                }
                CheckResult::new(Verdict::Je, message)
            }
        }
    }

    /// The doubt about a program that has accepted nonsense, and gives no other sign.
    fn accepts_nonsense() -> Self {
        Self::Doubt("accepts nonsense too, so check that it exits with 1 for a wrong output".into())
    }

    /// The fault of a program that has noticed nonsense, and yet exited with 0.
    fn verdict_is_not_read(remarks: &Remarks) -> Self {
        let place = match remarks.files.keys().next() {
            Some(name) => format!("in the file {name}"),
            None => "in words".into(),
        };
        Self::Fault(format!(
            "exits with 0 even for nonsense, so it seems to give its verdict {place}, which the \
             testlib protocol does not read; {USE_EXIT_CODES}"
        ))
    }
}

/// Whether a result is beyond doubt: exit code 0 is not what accepts, or the program has spoken as
/// testlib does.
fn is_believed(rules: &TaskRules, examination: &Examination) -> bool {
    rules.protocol != Protocol::Testlib
        || rules.verdict_from_message
        || rules.has_no_ceiling()
        || examination.remarks.says_ok()
}
