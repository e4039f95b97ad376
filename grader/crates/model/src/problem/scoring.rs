//! Groups of cases, and how their scores add up. A pure function of the cases' results, so that no score can
//! depend on the order in which cases happened to finish.

use judge_base::units::short;
use serde::{Deserialize, Serialize};

use crate::verdict::Verdict;

/// A tree of groups. The first is the root, and each comes after its parent and after the groups that it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    pub name: String,
    pub parent: usize,
    #[serde(rename = "fold")]
    pub aggregation: ScoreAggregation,
    /// Groups that must pass whole, or this one is skipped.
    pub needs: Vec<usize>,
    /// What comes after its first failing case or subgroup is skipped.
    pub stops: bool,
    #[serde(rename = "ruling")]
    pub verdict_aggregation: VerdictAggregation,
    /// One accepted case or subgroup is enough for it to be accepted.
    pub accepts_any: bool,
    /// It counts for nothing in its parent, unless it is all that ran there.
    #[serde(rename = "is_aside")]
    pub is_ignored: bool,
    /// The score of a case that fails.
    #[serde(rename = "consolation")]
    pub reject_score: f64,
    /// Its best score, where the worth of its cases does not tell.
    pub ceiling: Option<f64>,
    /// It scores no more than this, whatever its cases score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap: Option<f64>,
}

/// How the verdicts of a group's cases and subgroups make its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VerdictAggregation {
    #[default]
    FirstFailure,
    WorstFailure,
    Accepted,
}

/// How the scores of a group's cases and subgroups make its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScoreAggregation {
    #[default]
    Sum,
    /// The sum if everything is accepted, else nothing.
    AllOrNothing,
    Min,
    Max,
    Average,
}

/// What scoring needs to know of one case.
#[derive(Clone, Copy, Debug)]
pub struct CaseScore {
    pub group: usize,
    pub verdict: Verdict,
    pub score: f64,
}

impl Default for Scoring {
    fn default() -> Self {
        Self {
            groups: vec![Group::default()],
        }
    }
}

impl Scoring {
    pub const ROOT: usize = 0;

    /// Returns the new group's index.
    pub fn add(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len() - 1
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.groups.iter().position(|group| group.name == name)
    }

    /// Whether a tree from a file keeps the order that the rest relies on, and has these groups.
    pub fn is_sound(&self, mut used: impl Iterator<Item = usize>) -> bool {
        let is_in_order = |(index, group): (usize, &Group)| {
            group.parent < index.max(1) && group.needs.iter().all(|&needed| needed < index)
        };
        !self.groups.is_empty()
            && self.groups.iter().enumerate().all(is_in_order)
            && used.all(|group| group < self.groups.len())
    }

    /// A group and those that it lies in.
    pub fn lineage(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |&group| {
            (group != Self::ROOT).then(|| self.groups[group].parent)
        })
    }

    /// The needed group that keeps `group` from running, given the groups in which a case has not passed.
    pub fn blocker(&self, group: usize, has_failed: &[bool]) -> Option<&Group> {
        let mut needs = self
            .lineage(group)
            .flat_map(|group| &self.groups[group].needs);
        needs
            .find(|&&needed| has_failed[needed])
            .map(|&needed| &self.groups[needed])
    }

    /// Whether the root always gets the verdict of the first case to fail.
    pub fn follows_first_failure(&self) -> bool {
        let follows = |group: &Group| {
            group.stops || group.verdict_aggregation == VerdictAggregation::FirstFailure
        };
        self.groups
            .iter()
            .all(|group| follows(group) && !group.is_lenient() && !group.is_ignored)
    }

    /// The verdict and score of each group, from its cases in order.
    pub fn totals(&self, case_scores: impl Iterator<Item = CaseScore>) -> Vec<(Verdict, f64)> {
        self.totals_with(case_scores, |_| None)
    }

    /// Like `totals`, from the best marks.
    pub fn best_totals(&self, case_scores: impl Iterator<Item = CaseScore>) -> Vec<(Verdict, f64)> {
        self.totals_with(case_scores, |group| group.ceiling)
    }

    fn totals_with(
        &self,
        case_scores: impl Iterator<Item = CaseScore>,
        fixed: fn(&Group) -> Option<f64>,
    ) -> Vec<(Verdict, f64)> {
        let mut members: Vec<Vec<Member>> = vec![Vec::new(); self.groups.len()];
        for (
            position,
            CaseScore {
                group,
                verdict,
                score,
            },
        ) in case_scores.enumerate()
        {
            members[group].push(Member {
                position,
                verdict,
                score,
                is_ignored: false,
            });
        }
        let mut totals = vec![(Verdict::Skip, 0.0); self.groups.len()];
        for (index, group) in self.groups.iter().enumerate().rev() {
            let mut own = std::mem::take(&mut members[index]);
            own.sort_by_key(|member| member.position);
            let Some(&Member { position, .. }) = own.first() else {
                continue;
            };
            let counted = group.counted(own);
            let (verdict, score) = (
                group.rule(&counted),
                fixed(group).unwrap_or_else(|| group.fold(&counted)),
            );
            // Rounding keeps a hundred shared among three cases a hundred.
            totals[index] = (verdict, short(score, 6));
            members[group.parent].push(Member {
                position,
                verdict,
                score,
                is_ignored: group.is_ignored,
            });
        }
        totals
    }
}

/// A case or a subgroup.
#[derive(Clone, Copy)]
struct Member {
    /// That of its first case, since cases and subgroups may alternate.
    position: usize,
    verdict: Verdict,
    score: f64,
    is_ignored: bool,
}

impl Group {
    /// Whether it may be accepted although something in it fails.
    pub fn is_lenient(&self) -> bool {
        self.accepts_any || self.verdict_aggregation == VerdictAggregation::Accepted
    }

    fn counted(&self, mut members: Vec<Member>) -> Vec<Member> {
        if let Some(failure) = members
            .iter()
            .position(|member| member.verdict.is_failure())
            .filter(|_| self.stops)
        {
            members.truncate(failure + 1);
        }
        if members.iter().any(|member| !member.is_ignored) {
            members.retain(|member| !member.is_ignored);
        }
        members
    }

    fn rule(&self, members: &[Member]) -> Verdict {
        use Verdict::{Ac, Je, Mle, Ole, Pc, Re, Skip, Tle, Wa};
        let has = |verdict: &Verdict| members.iter().any(|member| member.verdict == *verdict);
        let first = Verdict::overall(members.iter().map(|member| member.verdict));
        match self.verdict_aggregation {
            _ if first == Skip => Skip,
            _ if self.is_lenient() && has(&Je) => Je,
            _ if self.accepts_any && has(&Ac) => Ac,
            VerdictAggregation::FirstFailure => first,
            VerdictAggregation::WorstFailure => [Je, Re, Mle, Tle, Ole, Wa, Pc]
                .into_iter()
                .find(has)
                .unwrap_or(first),
            VerdictAggregation::Accepted => Ac,
        }
    }

    fn fold(&self, members: &[Member]) -> f64 {
        let scores = members.iter().map(|member| member.score);
        let score = match self.aggregation {
            ScoreAggregation::AllOrNothing
                if members.iter().any(|member| member.verdict != Verdict::Ac) =>
            {
                0.0
            }
            ScoreAggregation::Sum | ScoreAggregation::AllOrNothing => scores.sum(),
            ScoreAggregation::Min => scores.fold(f64::INFINITY, f64::min),
            ScoreAggregation::Max => scores.fold(f64::NEG_INFINITY, f64::max),
            ScoreAggregation::Average => scores.sum::<f64>() / members.len() as f64,
        };
        self.cap.map_or(score, |cap| score.min(cap))
    }

    /// What each of `count` cases must be worth for the group to be worth `points`.
    pub fn share(&self, points: f64, count: usize) -> f64 {
        match self.aggregation {
            ScoreAggregation::Sum | ScoreAggregation::AllOrNothing => points / count as f64,
            ScoreAggregation::Min | ScoreAggregation::Max | ScoreAggregation::Average => points,
        }
    }
}
