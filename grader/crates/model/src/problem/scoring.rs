//! Groups of cases, and how their scores add up.
//!
//! Scoring is a pure function of the cases' results, so no score can depend on the order in which
//! the cases finished.

use judge_base::units::short;
use serde::{Deserialize, Serialize};

use crate::verdict::Verdict;

/// The tree of a problem's groups.
///
/// Its serialised form is [frozen](crate#frozen-forms).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(
    feature = "schema",
    schemars(description = "The tree of a problem's groups.")
)]
pub struct Scoring {
    /// All groups. The first is the root, and each comes after its parent and after the groups that
    /// it needs.
    pub groups: Vec<Group>,
}

/// A set of cases and subgroups that gets one verdict and one score, such as a subtask.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Group {
    /// The name that reports show.
    pub name: String,
    /// The index of the group that holds this one. The root is its own parent.
    pub parent: usize,
    /// How the scores of its members make its score.
    #[serde(rename = "fold")]
    pub aggregation: ScoreAggregation,
    /// The indices of the groups in which every case must pass. If one does not, this group is
    /// skipped.
    pub needs: Vec<usize>,
    /// Whether the members after its first failing case or subgroup are skipped.
    pub stops: bool,
    /// How the verdicts of its members make its verdict.
    #[serde(rename = "ruling")]
    pub verdict_aggregation: VerdictAggregation,
    /// Whether one accepted case or subgroup is enough for the group to be accepted.
    pub accepts_any: bool,
    /// Whether the group is left out of its parent's verdict and score, unless the parent has
    /// nothing else. Samples use this.
    #[serde(rename = "is_aside")]
    pub is_ignored: bool,
    /// The score of a case in this group that fails.
    #[serde(rename = "consolation")]
    pub reject_score: f64,
    /// The maximum score that reports show for the group, if it does not follow from those of its
    /// cases. Unlike `cap`, it does not limit the score.
    pub ceiling: Option<f64>,
    /// The most that the group can score, whatever its cases score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap: Option<f64>,
}

/// How the verdicts of a group's cases and subgroups make its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum VerdictAggregation {
    /// The group gets the verdict of its first member that fails.
    #[default]
    FirstFailure,
    /// The group gets the worst verdict of its members. From the worst down, those are JE, RE, MLE,
    /// TLE, OLE, WA and PC.
    WorstFailure,
    /// The group is accepted whatever its members get, unless one has a judge error.
    Accepted,
}

/// How the scores of a group's cases and subgroups make its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ScoreAggregation {
    /// The scores are added up.
    #[default]
    Sum,
    /// The scores are added up if every member is accepted. Otherwise the group scores 0.
    AllOrNothing,
    /// The lowest score counts.
    Min,
    /// The highest score counts.
    Max,
    /// The mean of the scores counts.
    Average,
}

/// What scoring needs to know of one case.
#[derive(Clone, Copy, Debug)]
pub struct CaseScore {
    /// The index of the case's group.
    pub group: usize,
    /// The verdict that the case got.
    pub verdict: Verdict,
    /// The points that the case got.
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
    /// The index of the group that holds all others.
    pub const ROOT: usize = 0;

    /// Adds a group after all others, and returns its index.
    pub fn add(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len() - 1
    }

    /// Returns the index of the group with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.groups.iter().position(|group| group.name == name)
    }

    /// Returns whether the groups are in the order that the other methods rely on, and every index
    /// in `used` is that of a group. Check this on a tree that was read from a file.
    pub fn is_sound(&self, mut used: impl Iterator<Item = usize>) -> bool {
        let is_in_order = |(index, group): (usize, &Group)| {
            group.parent < index.max(1) && group.needs.iter().all(|&needed| needed < index)
        };
        !self.groups.is_empty()
            && self.groups.iter().enumerate().all(is_in_order)
            && used.all(|group| group < self.groups.len())
    }

    /// Returns the index of a group, then that of its parent, and so on up to the root.
    pub fn lineage(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |&group| {
            (group != Self::ROOT).then(|| self.groups[group].parent)
        })
    }

    /// Returns a failed group that `group` or one of its ancestors needs, so that `group` must be
    /// skipped. `has_failed` says for each group whether a case in it has not passed.
    pub(crate) fn blocker(&self, group: usize, has_failed: &[bool]) -> Option<&Group> {
        let mut needs = self
            .lineage(group)
            .flat_map(|group| &self.groups[group].needs);
        needs
            .find(|&&needed| has_failed[needed])
            .map(|&needed| &self.groups[needed])
    }

    /// Returns whether the root always gets the verdict of the first case that fails.
    pub(crate) fn follows_first_failure(&self) -> bool {
        let follows = |group: &Group| {
            group.stops || group.verdict_aggregation == VerdictAggregation::FirstFailure
        };
        self.groups
            .iter()
            .all(|group| follows(group) && !group.is_lenient() && !group.is_ignored)
    }

    /// Returns the verdict and the score of each group. `case_scores` must be in case order.
    pub fn totals(&self, case_scores: impl Iterator<Item = CaseScore>) -> Vec<(Verdict, f64)> {
        self.totals_with(case_scores, |_| None)
    }

    /// Returns the maximum score of each group, in the same form as [`Self::totals`]. `case_scores`
    /// holds the maximum score of each case.
    pub(crate) fn best_totals(
        &self,
        case_scores: impl Iterator<Item = CaseScore>,
    ) -> Vec<(Verdict, f64)> {
        self.totals_with(case_scores, |group| group.ceiling)
    }

    /// Totals every group. A group for which `fixed_score` gives a score gets that one.
    fn totals_with(
        &self,
        case_scores: impl Iterator<Item = CaseScore>,
        fixed_score: fn(&Group) -> Option<f64>,
    ) -> Vec<(Verdict, f64)> {
        let mut members: Vec<Vec<Member>> = vec![Vec::new(); self.groups.len()];
        for (position, case) in case_scores.enumerate() {
            members[case.group].push(Member {
                position,
                verdict: case.verdict,
                score: case.score,
                is_ignored: false,
            });
        }
        let mut totals = vec![(Verdict::Skip, 0.0); self.groups.len()];
        // Each group comes after its parent, so going backwards totals the subgroups first.
        for (index, group) in self.groups.iter().enumerate().rev() {
            let mut own = std::mem::take(&mut members[index]);
            own.sort_by_key(|member| member.position);
            let Some(&Member { position, .. }) = own.first() else {
                continue;
            };
            let counted = group.counted_members(own);
            let verdict = group.aggregate_verdicts(&counted);
            let score = fixed_score(group).unwrap_or_else(|| group.aggregate_scores(&counted));
            // Rounding makes 100 points that are shared among three cases add up to 100 again.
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

/// A case or a subgroup, as the group that holds it sees it.
#[derive(Clone, Copy)]
struct Member {
    /// The index of its first case. Members are sorted by this, because cases and subgroups may
    /// alternate.
    position: usize,
    verdict: Verdict,
    score: f64,
    is_ignored: bool,
}

impl Group {
    /// Returns whether the group may be accepted although one of its members fails.
    pub fn is_lenient(&self) -> bool {
        self.accepts_any || self.verdict_aggregation == VerdictAggregation::Accepted
    }

    /// Drops the members that do not count: those after the group has stopped, and ignored
    /// subgroups.
    fn counted_members(&self, mut members: Vec<Member>) -> Vec<Member> {
        if self.stops
            && let Some(failure) = members
                .iter()
                .position(|member| member.verdict.is_failure())
        {
            members.truncate(failure + 1);
        }
        if members.iter().any(|member| !member.is_ignored) {
            members.retain(|member| !member.is_ignored);
        }
        members
    }

    fn aggregate_verdicts(&self, members: &[Member]) -> Verdict {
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

    fn aggregate_scores(&self, members: &[Member]) -> f64 {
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

    /// Returns the maximum score that each of `count` cases must have for the group to be worth
    /// `points`.
    pub fn share(&self, points: f64, count: usize) -> f64 {
        match self.aggregation {
            ScoreAggregation::Sum | ScoreAggregation::AllOrNothing => points / count as f64,
            ScoreAggregation::Min | ScoreAggregation::Max | ScoreAggregation::Average => points,
        }
    }
}
