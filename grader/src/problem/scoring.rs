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
pub struct Group {
    pub name: String,
    pub parent: usize,
    pub fold: Fold,
    /// Groups that must pass whole, or this one is skipped.
    pub needs: Vec<usize>,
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
        Self { groups: vec![Group::default()] }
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
        std::iter::successors(Some(group), |&group| (group != Self::ROOT).then(|| self.groups[group].parent))
    }

    /// The needed group that keeps `group` from running, given the groups in which a case has not passed.
    pub fn blocker(&self, group: usize, has_failed: &[bool]) -> Option<&Group> {
        let mut needs = self.lineage(group).flat_map(|group| &self.groups[group].needs);
        needs.find(|&&needed| has_failed[needed]).map(|&needed| &self.groups[needed])
    }

    /// The verdict and score of each group, from its cases in order.
    pub fn totals(&self, marks: impl Iterator<Item = Mark>) -> Vec<(Verdict, f64)> {
        // Each member with the position of its first case, since cases and subgroups may alternate.
        let mut members: Vec<Vec<(usize, Verdict, f64)>> = vec![Vec::new(); self.groups.len()];
        for (position, mark) in marks.enumerate() {
            members[mark.group].push((position, mark.verdict, mark.score));
        }
        let mut totals = vec![(Verdict::Skip, 0.0); self.groups.len()];
        for (index, group) in self.groups.iter().enumerate().rev() {
            let mut own = std::mem::take(&mut members[index]);
            own.sort_by_key(|member| member.0);
            let Some(&(position, ..)) = own.first() else { continue };
            let (verdict, score) = group.fold(own.iter().map(|&(_, verdict, score)| (verdict, score)).collect());
            // Rounding keeps a hundred shared among three cases a hundred.
            totals[index] = (verdict, short(score, 6));
            members[group.parent].push((position, verdict, score));
        }
        totals
    }
}

impl Group {
    fn fold(&self, members: Vec<(Verdict, f64)>) -> (Verdict, f64) {
        let scores = members.iter().map(|member| member.1);
        let score = match self.fold {
            Fold::AllOrNothing if members.iter().any(|member| member.0 != Verdict::Ac) => 0.0,
            Fold::Sum | Fold::AllOrNothing => scores.sum(),
            Fold::Min => scores.fold(f64::INFINITY, f64::min),
        };
        (Verdict::overall(members.iter().map(|member| member.0)), score)
    }

    /// What each of `count` cases must be worth for the group to be worth `points`.
    pub fn share(&self, points: f64, count: usize) -> f64 {
        match self.fold {
            Fold::Sum | Fold::AllOrNothing => points / count as f64,
            Fold::Min => points,
        }
    }
}
