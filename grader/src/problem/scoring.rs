//! Groups of cases, and how their scores add up. A pure function of the cases' results, so that no score can
//! depend on the order in which cases happened to finish.

use serde::{Deserialize, Serialize};

use crate::units::short;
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
    pub fold: Fold,
    /// Groups that must pass whole, or this one is skipped.
    pub needs: Vec<usize>,
    /// What comes after its first failing case or subgroup is skipped.
    pub stops: bool,
    pub ruling: Ruling,
    /// One accepted case or subgroup is enough for it to be accepted.
    pub accepts_any: bool,
    /// It counts for nothing in its parent, unless it is all that ran there.
    pub is_aside: bool,
    /// The score of a case that fails.
    pub consolation: f64,
    /// Its best score, where the worth of its cases does not tell.
    pub ceiling: Option<f64>,
    /// It scores no more than this, whatever its cases score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap: Option<f64>,
}

/// How the verdicts of a group's cases and subgroups make its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ruling {
    #[default]
    FirstFailure,
    WorstFailure,
    Accepted,
}

/// How the scores of a group's cases and subgroups make its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fold {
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
pub struct Mark {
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
        let follows = |group: &Group| group.stops || group.ruling == Ruling::FirstFailure;
        self.groups
            .iter()
            .all(|group| follows(group) && !group.is_lenient() && !group.is_aside)
    }

    /// The verdict and score of each group, from its cases in order.
    pub fn totals(&self, marks: impl Iterator<Item = Mark>) -> Vec<(Verdict, f64)> {
        self.totals_with(marks, |_| None)
    }

    /// Like `totals`, from the best marks.
    pub fn best_totals(&self, marks: impl Iterator<Item = Mark>) -> Vec<(Verdict, f64)> {
        self.totals_with(marks, |group| group.ceiling)
    }

    fn totals_with(
        &self,
        marks: impl Iterator<Item = Mark>,
        fixed: fn(&Group) -> Option<f64>,
    ) -> Vec<(Verdict, f64)> {
        let mut members: Vec<Vec<Member>> = vec![Vec::new(); self.groups.len()];
        for (
            position,
            Mark {
                group,
                verdict,
                score,
            },
        ) in marks.enumerate()
        {
            members[group].push(Member {
                position,
                verdict,
                score,
                is_aside: false,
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
                is_aside: group.is_aside,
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
    is_aside: bool,
}

impl Group {
    /// Whether it may be accepted although something in it fails.
    pub fn is_lenient(&self) -> bool {
        self.accepts_any || self.ruling == Ruling::Accepted
    }

    fn counted(&self, mut members: Vec<Member>) -> Vec<Member> {
        if let Some(failure) = members
            .iter()
            .position(|member| member.verdict.is_failure())
            .filter(|_| self.stops)
        {
            members.truncate(failure + 1);
        }
        if members.iter().any(|member| !member.is_aside) {
            members.retain(|member| !member.is_aside);
        }
        members
    }

    fn rule(&self, members: &[Member]) -> Verdict {
        use Verdict::{Ac, Je, Mle, Ole, Pc, Re, Skip, Tle, Wa};
        let has = |verdict: &Verdict| members.iter().any(|member| member.verdict == *verdict);
        let first = Verdict::overall(members.iter().map(|member| member.verdict));
        match self.ruling {
            _ if first == Skip => Skip,
            _ if self.is_lenient() && has(&Je) => Je,
            _ if self.accepts_any && has(&Ac) => Ac,
            Ruling::FirstFailure => first,
            Ruling::WorstFailure => [Je, Re, Mle, Tle, Ole, Wa, Pc]
                .into_iter()
                .find(has)
                .unwrap_or(first),
            Ruling::Accepted => Ac,
        }
    }

    fn fold(&self, members: &[Member]) -> f64 {
        let scores = members.iter().map(|member| member.score);
        let score = match self.fold {
            Fold::AllOrNothing if members.iter().any(|member| member.verdict != Verdict::Ac) => 0.0,
            Fold::Sum | Fold::AllOrNothing => scores.sum(),
            Fold::Min => scores.fold(f64::INFINITY, f64::min),
            Fold::Max => scores.fold(f64::NEG_INFINITY, f64::max),
            Fold::Average => scores.sum::<f64>() / members.len() as f64,
        };
        self.cap.map_or(score, |cap| score.min(cap))
    }

    /// What each of `count` cases must be worth for the group to be worth `points`.
    pub fn share(&self, points: f64, count: usize) -> f64 {
        match self.fold {
            Fold::Sum | Fold::AllOrNothing => points / count as f64,
            Fold::Min | Fold::Max | Fold::Average => points,
        }
    }
}
