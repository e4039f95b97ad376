//! Finds the maximum scores of cases when only their checker knows them.
//!
//! The checker examines the jury's own answers. A checker that says only `ok` to those may still
//! give points to a worse output, so it also examines some of those.

use std::fs::File;
use std::sync::LazyLock;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::patterns::pattern;
use judge_base::text;
use judge_base::units::short;
use judge_model::problem::{Appraisal, CaseSettings, CheckerScoring, Problem};
use judge_model::program::Role;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::judging::{CaseData, CheckerRun, data, probes};
use crate::{Engine, PreparedProblem, WorkerThread};

/// The name of the file in the cache entry.
const FILE: &str = "awards.json";
/// The most that is read of a checker's source.
const MAX_SOURCE_BYTES: usize = 1 << 20;
/// How a user can settle what the cases are worth.
const SET_POINTS: &str = "give each test its `points` in problem.xml";

/// The points that the checker has given on one case.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Award {
    /// The points for the jury's answer.
    answer: f64,
    /// The most points for a worse output. These are tried only if the answer gets none.
    worse: f64,
}

impl Engine {
    /// Sets the maximum scores of the appraisal's cases. If the checker gives no points, nothing
    /// changes. It returns a note for the user if it had to guess.
    pub(super) fn appraise(
        &self,
        problem: &mut Problem,
        appraisal: Appraisal,
    ) -> Result<Option<String>> {
        let awards = self.cached_awards(problem, &appraisal.cases)?;
        let best_answer = awards.iter().map(|it| it.answer).fold(0.0, f64::max);
        let best_worse = awards.iter().map(|it| it.worse).fold(0.0, f64::max);
        let has_own_points = appraisal.cases.len() < problem.cases.len();

        if best_answer > 0.0 {
            problem.scoring = appraisal.scoring;
            for (&index, award) in appraisal.cases.iter().zip(awards) {
                let settings = &mut problem.cases[index].settings;
                settings.scores = CheckerScoring::Points;
                // An answer that gets only `ok` is taken to be worth as much as the others.
                settings.max_score = if award.worse > 0.0 {
                    best_answer
                } else {
                    award.answer
                };
            }
            return Ok(None);
        }
        if has_own_points {
            return Ok(None);
        }
        if best_worse == 0.0 {
            let note = format!(
                "the checker can give points, but none to the jury's answers, so a solution scores \
                 only if it passes every test; to count partial points, {SET_POINTS}"
            );
            return Ok(source_gives_points(problem).then_some(note));
        }

        let (max_score, scores) = guess_scale(best_worse, problem.cases.len());
        problem.scoring = appraisal.scoring;
        for case in &mut problem.cases {
            case.settings.max_score = max_score;
            case.settings.scores = scores;
        }
        Ok(Some(format!(
            "the checker gives partial points, but only `ok` to the jury's answers, so each test is \
             taken to be worth {}; to change that, {SET_POINTS}",
            short(max_score, 6)
        )))
    }

    fn cached_awards(&self, problem: &Problem, cases: &[usize]) -> Result<Vec<Award>> {
        let prepared = PreparedProblem::new(problem.clone());
        let find_awards = || {
            self.map(cases, |worker, &index| {
                let (award, _) = worker.retrying(|| find_award(worker, &prepared, index))?;
                Ok(award)
            })
        };
        let key = Digest::of(&(prepared.digest(self.builder())?, cases, FILE))?;
        let cache = &self.builder().cache;
        let entry = cache.find_or_make("points", &key, |folder| {
            let json = serde_json::to_vec(&find_awards()?).map_err(Error::judge)?;
            fs_err::write(folder.join(FILE), json).map_err(Error::storage)
        })?;
        match serde_json::from_slice(&fs_err::read(entry.path.join(FILE))?) {
            Ok(awards) => Ok(awards),
            Err(_) => find_awards(),
        }
    }
}

/// Runs the checker on the answer of one case, and on worse outputs if the answer gets no points.
fn find_award(
    worker: &WorkerThread<'_>,
    prepared: &PreparedProblem,
    index: usize,
) -> Result<Award> {
    let jury = prepared.jury(worker)?;
    let Some(checker) = jury.kind.checker() else {
        return Ok(Award::default());
    };
    let case = &prepared.problem.cases[index];
    // With these settings, any number of points accepts and is the score.
    let settings = CaseSettings {
        max_score: 0.0,
        scores: CheckerScoring::Points,
        ..case.settings.clone()
    };
    let data = CaseData::open(worker.backend(), case, jury.rules.raw)?;
    let examine = |output: &File| {
        CheckerRun::new(
            worker,
            Role::Checker,
            checker,
            &jury.rules,
            &settings,
            &data,
        )?
        .examine(output)
    };

    let answer = data::private_copy(worker.backend(), &data.answer, data.is_raw)?;
    let examination = examine(&answer)?;
    // A checker that was stopped says nothing about the answer, so that must not be cached.
    if examination.was_cut_short {
        let error = Error::judge(examination.check_result.message);
        return Err(error.context(format!("the answer of {}", case.name)));
    }
    let mut award = Award {
        answer: examination.check_result.score,
        worse: 0.0,
    };
    if award.answer > 0.0 || !examination.has_accepted() {
        return Ok(award);
    }
    let text = probes::source(&answer)?;
    for worse in [
        probes::near_miss(&text),
        probes::map_numbers(&text, |number| number + 1.0),
        probes::map_numbers(&text, |number| (number / 2.0).trunc()),
        probes::map_numbers(&text, |_| 0.0),
    ] {
        let examination = examine(&probes::to_file(worker, &worse)?)?;
        if examination.was_cut_short {
            break;
        }
        award.worse = award.worse.max(examination.check_result.score);
    }
    Ok(award)
}

/// Chooses a case's maximum score, and how to read the checker's points, from the most points that
/// a worse output got. The cases share 100 points, unless a worse output would then get its share.
fn guess_scale(best_worse: f64, case_count: usize) -> (f64, CheckerScoring) {
    let share = 100.0 / case_count as f64;
    if best_worse < 1.0 {
        (share, CheckerScoring::Share)
    } else if best_worse < share {
        (share, CheckerScoring::Points)
    } else {
        let next_power_of_ten = 10_f64.powf(best_worse.log10().floor() + 1.0);
        (next_power_of_ten, CheckerScoring::Points)
    }
}

/// Whether the checker's source calls testlib's function for points, or prints them itself.
fn source_gives_points(problem: &Problem) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\bquitp\s*\(|\b_points\b|["']points ?[%{"']"#));
    let checker = problem.task.checker.as_ref();
    let Some(path) = checker.and_then(|checker| checker.path()) else {
        return false;
    };
    let source = text::head(path, MAX_SOURCE_BYTES);
    let source = String::from_utf8_lossy(&source);
    // A source with testlib.h pasted into it has all the signs.
    SIGN.is_match(&source) && !source.contains("_TESTLIB_H_")
}
