//! Tells a beginner why they got their points, and what to try next.
//!
//! Of secret cases it reads only the verdicts, whose counts the page shows anyway, and whether every
//! crash came after the answer.

use judge_base::text::{count, plain};
use judge_model::problem::{Objective, Problem, ScoreAggregation};
use judge_model::report::{CaseResult, Cell, SolutionResult, SubmissionIssue};
use judge_model::verdict::Verdict;

use super::LimitsApplied;

/// One thing that decided a mark.
pub struct Reason {
    /// The CSS class that colours it.
    pub tone: &'static str,
    /// What happened, in one sentence.
    pub what: String,
    /// What it means, or what to try. It may be empty.
    pub advice: String,
}

impl Reason {
    fn new(tone: &'static str, what: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            tone,
            what: what.into(),
            advice: advice.into(),
        }
    }
}

/// Returns the reasons for a person's mark on one problem.
pub fn reasons(cell: &Cell<'_>, problem: &Problem, limits: Option<&LimitsApplied>) -> Vec<Reason> {
    let result = cell.result;
    if let Some(issue) = result.submission {
        return vec![not_judged(issue, &plain(&problem.name))];
    }
    match (cell.verdict(), limits) {
        (Verdict::Je, _) => vec![Reason::new(
            "JE",
            "Judge error: the marking program could not decide.",
            "This problem has no score yet. That is not a zero. Ask your teacher to mark it again.",
        )],
        (Verdict::Ce, _) => vec![Reason::new(
            "CE",
            "Your program did not compile, so it could not be run on any test.",
            "The compiler, which turns your code into a program, found an error. Go to the line \
             that its first error names, and look at the line before it too. Later errors often \
             follow from the first.",
        )],
        (_, Some(limits)) if !result.cases.is_empty() => {
            let mut reasons = of_cases(result, problem, limits);
            reasons.extend(result.objective.map(relative_mark));
            reasons
        }
        _ => vec![Reason::new(
            "SKIP",
            "Your program was not run.",
            "Ask your teacher why.",
        )],
    }
}

/// Explains the mark for a score that has no ceiling.
fn relative_mark(objective: Objective) -> Reason {
    let what = format!("Each test gives a score, and {}.", objective.meaning());
    let advice = "The best score in the class earns all of a test's points, and yours earns a part \
                  in proportion. A test that fails earns nothing.";
    Reason::new("SKIP", what, advice)
}

fn not_judged(issue: SubmissionIssue, problem: &str) -> Reason {
    let (what, advice) = match issue {
        SubmissionIssue::Missing => (
            "No work of yours was found for this problem.",
            "If you did hand it in, tell your teacher.".into(),
        ),
        SubmissionIssue::Misnamed => (
            "Your work was not run, because no source file had the expected name and place.",
            format!(
                "Name the file {problem}, with your language's ending, such as {problem}.py or \
                 {problem}.c. Ask your teacher whether you may hand it in again."
            ),
        ),
        SubmissionIssue::Duplicate => (
            "Your work was not run, because several different files could be your solution.",
            "Tell your teacher which one should count.".into(),
        ),
        SubmissionIssue::Empty => (
            "The file that you handed in has no code in it.",
            "It may not have been saved before it was uploaded. Tell your teacher.".into(),
        ),
    };
    Reason::new("doubtful", what, advice)
}

/// Returns the reasons for the mark of a solution that ran.
fn of_cases(result: &SolutionResult, problem: &Problem, limits: &LimitsApplied) -> Vec<Reason> {
    let (passed, all) = (result.count(Verdict::Ac), result.cases.len());
    if passed == all {
        return vec![Reason::new("AC", "Your program passed every test.", "")];
    }
    let samples: Vec<&CaseResult> = result.cases.iter().filter(|case| case.sample).collect();
    let start = match samples.iter().find(|case| case.verdict.is_failure()) {
        Some(case) => format!(
            "Start with the test {} below: run your program on its input, and compare.",
            plain(&case.name)
        ),
        None if samples.is_empty() => "The tests are secret, so make up inputs of your own.".into(),
        None => "It failed no sample, but the secret tests try more situations. Make up inputs of \
                 your own."
            .into(),
    };
    let summary = format!("Your program passed {passed} of {}.", count(all, "test"));
    let mut reasons = vec![Reason::new("SKIP", summary, start)];
    for verdict in Verdict::ALL {
        let number = result.count(verdict);
        let mut cases = result.cases.iter().filter(|case| case.verdict == verdict);
        let words = match verdict {
            Verdict::Re if cases.all(CaseResult::has_answer) => Some(bad_ending()),
            _ => in_plain_words(verdict, limits),
        };
        if let Some((what, advice)) = words.filter(|_| number > 0) {
            let what = format!("On {} {what}.", count(number, "test"));
            reasons.push(Reason::new(verdict.code(), what, advice));
        }
    }
    if passed > 0 {
        reasons.extend(scoring_rule(result, problem));
    }
    reasons
}

/// Returns what to say of a program that fails only after it has printed the answer.
fn bad_ending() -> (String, &'static str) {
    (
        "it printed the answer, but then ended with an error".into(),
        "Look at how it ends. In C, write int main and return 0, and not void main. Do not wait \
         for a key at the end, as input(\"Press Enter\") does: there is no more input.",
    )
}

/// Returns a compiler's message without the help that judge has added for whoever runs it.
pub fn without_help(message: &str) -> &str {
    match message.rsplit_once("\nhelp: ") {
        Some((own, help)) if !help.contains('\n') && setting_in(help).is_some() => own,
        _ => message,
    }
}

/// Returns the message of a case without its advice on judge's settings, which a student cannot
/// change.
pub fn without_settings(message: &str) -> String {
    let mut clauses = message.split("; ");
    let first = clauses.next();
    let rest = clauses.filter_map(|clause| match setting_in(clause) {
        None => Some(clause),
        Some(at) => {
            let before = &clause[..at];
            Some(&clause[..before.rfind(", which").or(before.rfind(" ("))?])
        }
    });
    Vec::from_iter(first.into_iter().chain(rest)).join("; ")
}

/// Returns where a text first speaks of how to run judge.
fn setting_in(text: &str) -> Option<usize> {
    let signs = [" --", " judge.toml", " run judge "];
    signs.iter().filter_map(|sign| text.find(sign)).min()
}

/// Returns what a verdict says of a program, and what usually causes it.
fn in_plain_words(verdict: Verdict, limits: &LimitsApplied) -> Option<(String, &'static str)> {
    Some(match verdict {
        Verdict::Wa => (
            "it did not print the expected answer".into(),
            "Print only what the problem asks for, with no prompts or extra words. Try the \
             smallest and the largest inputs that are allowed.",
        ),
        Verdict::Pc => (
            "its answer earned only some of the points".into(),
            "Read again what the problem asks of an answer for full points.",
        ),
        Verdict::Tle => (
            format!("it took longer than the limit of {}", limits.time),
            "Look for a loop that never ends, or a read after the input has ended. If there is \
             neither, the largest inputs need a method with fewer steps.",
        ),
        Verdict::Mle => (
            format!("it needed more memory than the limit of {}", limits.memory),
            "Look for a very large array, a list that keeps growing, or a function that calls \
             itself without end.",
        ),
        Verdict::Ole => (
            "it printed far too much".into(),
            "Look for a loop that prints without end, and remove what you printed to find bugs.",
        ),
        Verdict::Re => (
            "it crashed, or ended with an error".into(),
            "Look for an index past the end of an array or list, a division by zero, or input \
             that is read in the wrong form. Ending with a code other than 0, as exit(1) does, \
             is an error too.",
        ),
        Verdict::Skip => (
            "it was not run".into(),
            "Tests are skipped when an earlier test that they depend on has failed.",
        ),
        Verdict::Ac | Verdict::Ok | Verdict::Ce | Verdict::Je => return None,
    })
}

/// Explains why tests that passed may have earned nothing.
fn scoring_rule(result: &SolutionResult, problem: &Problem) -> Option<Reason> {
    let scoring = &problem.scoring;
    let cases = problem.cases.iter().zip(&result.cases);
    let failed = cases.filter(|(_, judged)| judged.verdict.is_failure());
    let mut rules = failed
        .flat_map(|(case, _)| scoring.lineage(case.group))
        .map(|group| scoring.groups[group].aggregation);
    let strict = rules.find_map(|rule| match rule {
        ScoreAggregation::AllOrNothing => {
            Some("Some points are given only if every test of a group passes.")
        }
        ScoreAggregation::Min => Some("In some groups of tests, only the worst result counts."),
        _ => None,
    });
    match strict {
        Some(rule) => Some(Reason::new(
            "SKIP",
            rule,
            "So one failed test can cost all of a group's points.",
        )),
        None if result.score == 0.0 => Some(Reason::new(
            "SKIP",
            "The tests that it passed carry no points.",
            "",
        )),
        None => None,
    }
}
