//! Writes the cases of a Kattis package, in folders whose settings give the problem's scores.
//!
//! DOMjudge reads those settings in its own way. It gives a folder of cases its `accept_score` once
//! if all of them pass, and it goes on to a folder's later members after one has failed.

use judge_model::problem::{Case, ScoreAggregation};

use crate::export::subtasks::{Subtask, Subtasks};
use crate::export::{Draft, Target, plain_name};

/// What the folders of one package have in common.
struct Writer<'d, 'a> {
    draft: &'d mut Draft<'a>,
    is_pass_fail: bool,
    /// Whether each folder must tell the output validator what its cases are worth.
    takes_worth: bool,
    /// Whether the folders state their range of scores. problemtools holds a sum against it with
    /// no slack, so only exact sums get one.
    has_ranges: bool,
}

/// Some cases that are scored together.
#[derive(Clone, Copy)]
struct Folder<'a> {
    cases: &'a [&'a Case],
    aggregation: ScoreAggregation,
    /// What one case adds to a sum, or else the points of the whole.
    worth: f64,
    /// Whether the cases are copies from the groups that another one needs.
    is_needed: bool,
}

/// Writes `data/`.
pub fn add<'a>(draft: &mut Draft<'a>, subtasks: &Subtasks<'a>, takes_worth: bool) {
    let is_exact = |subtask: &Subtask<'_>| (subtask.worth() * 1024.0).fract() == 0.0;
    let mut writer = Writer {
        draft,
        is_pass_fail: subtasks.is_pass_fail,
        takes_worth,
        has_ranges: subtasks.all.iter().all(is_exact),
    };
    for (index, subtask) in subtasks.all.iter().enumerate() {
        let mut path = match (index, subtasks.all.len()) {
            (0, _) => "data/sample".to_owned(),
            (_, 2) => "data/secret".to_owned(),
            _ => format!("data/secret/{index:02}-{}", subtask.name),
        };
        if !subtask.needs.is_empty() && !subtasks.is_pass_fail {
            writer.add_needed(&path, &subtasks.needed_cases(subtask), subtask.points);
            path += "/2-own";
        }
        let folder = Folder {
            cases: &subtask.cases,
            aggregation: subtask.aggregation,
            worth: subtask.worth(),
            is_needed: false,
        };
        writer.add_folder(&path, folder);
    }
    if !subtasks.is_pass_fail {
        let total = |from: usize| subtasks.all[from..].iter().map(|it| it.points).sum();
        writer.add_settings("data", writer.folding(false, "sum", total(0)));
        if subtasks.all.len() > 2 {
            writer.add_settings("data/secret", writer.folding(false, "sum", total(1)));
        }
    }
}

impl Writer<'_, '_> {
    /// Starts a group with copies of the cases that it needs. If one fails, the group gets nothing.
    fn add_needed(&mut self, path: &str, cases: &[&Case], points: f64) {
        let (fold, worth) = match self.draft.target {
            Target::Domjudge => ("min", points),
            _ => ("sum", 0.0),
        };
        self.add_settings(path, self.folding(true, fold, points));
        let folder = Folder {
            cases,
            aggregation: ScoreAggregation::AllOrNothing,
            worth,
            is_needed: true,
        };
        self.add_folder(&format!("{path}/1-needed"), folder);
    }

    fn add_folder(&mut self, path: &str, folder: Folder<'_>) {
        let Folder { cases, worth, .. } = folder;
        let (fold, points) = match folder.aggregation {
            ScoreAggregation::Min | ScoreAggregation::AllOrNothing => ("min", worth),
            ScoreAggregation::Max => ("max", worth),
            _ => ("sum", worth * cases.len() as f64),
        };
        let is_scored = !self.is_pass_fail && !cases.is_empty();
        let scores_each = is_scored && fold != "min" && cases.len() > 1 && worth > 0.0;
        let width = cases.len().to_string().len();
        for (number, case) in (1..).zip(cases) {
            let own = plain_name(case.name.rsplit('/').next().unwrap_or_default());
            let stem = format!("{path}/{number:0width$}-{own}");
            if scores_each && self.draft.target == Target::Domjudge {
                let cases = std::slice::from_ref(case);
                self.add_folder(&stem, Folder { cases, ..folder });
            } else {
                self.draft
                    .add_case(case, format!("{stem}.in"), format!("{stem}.ans"));
            }
        }
        if is_scored {
            let folding = self.folding(folder.is_needed, fold, points);
            self.add_settings(path, folding + &self.case_settings(folder));
        }
    }

    /// Returns the settings that say how a folder's score follows from those of its members.
    fn folding(&self, stops: bool, fold: &str, points: f64) -> String {
        let on_reject = if stops { "break" } else { "continue" };
        let mut text = format!("on_reject: {on_reject}\ngrader_flags: first_error {fold}\n");
        if self.has_ranges {
            text += &format!("range: 0 {points}\n");
        }
        text
    }

    /// Returns the settings that say how each case of a folder is scored and validated.
    fn case_settings(&self, folder: Folder<'_>) -> String {
        let Folder { cases, worth, .. } = folder;
        let mut text = format!("accept_score: {worth}\n");
        if self.takes_worth {
            let whole = match folder.aggregation {
                ScoreAggregation::AllOrNothing => " whole",
                _ => "",
            };
            text += &format!("output_validator_flags: \"{worth}{whole}\"\n");
        }
        let problem = self.draft.problem;
        let group = &problem.scoring.groups[cases[0].group].name;
        if problem.generator_settings.validator.is_some()
            && !folder.is_needed
            && !group.is_empty()
            && *group == plain_name(group)
            && cases.iter().all(|it| it.group == cases[0].group)
        {
            text += &format!("input_validator_flags: \"--group {group}\"\n");
        }
        text
    }

    fn add_settings(&mut self, path: &str, text: String) {
        self.draft.tree.add(format!("{path}/testdata.yaml"), text);
    }
}
