//! Finds the rows of a gradebook that belong to each person of a class.
//!
//! In a download from the gradebook's own system the id decides. Otherwise a name, a login or an
//! address must fit exactly one row.

use std::collections::{BTreeMap, BTreeSet};

use super::{Layout, Student, letters, naming};
use crate::class::{Class, Person, System};

/// The indexes of the students, by each way in which they can be named.
#[derive(Default)]
struct Index {
    by_id: BTreeMap<String, usize>,
    by_name: BTreeMap<String, BTreeSet<usize>>,
    by_alias: BTreeMap<String, BTreeSet<usize>>,
    has_addresses: bool,
}

impl Index {
    fn of(students: &[Student]) -> Self {
        let mut index = Self::default();
        for (at, student) in students.iter().enumerate() {
            index.by_id.insert(student.id.clone(), at);
            index.has_addresses |= student.aliases.iter().any(|alias| alias.contains('@'));
            let turned = student
                .name
                .split_once(',')
                .map(|(last, first)| format!("{first}{last}"));
            for name in turned.iter().chain([&student.name]) {
                index.by_name.entry(letters(name)).or_default().insert(at);
            }
            let logins = student
                .aliases
                .iter()
                .filter_map(|it| Some(it.split_once('@')?.0));
            for alias in student.aliases.iter().map(String::as_str).chain(logins) {
                index.by_alias.entry(letters(alias)).or_default().insert(at);
            }
        }
        index.by_name.remove("");
        index.by_alias.remove("");
        index
    }

    /// Returns the students that a person is, which are several only for a team.
    fn find(&self, person: &Person, system: Option<System>) -> Vec<usize> {
        let id = person.hand_in.person_id.as_deref();
        let name = id.and_then(|id| person.name.strip_suffix(&format!(" ({id})")));
        let name = letters(name.unwrap_or(&person.name));
        if let (Some(system), Some(id)) = (system, id) {
            // Moodle names a team's folder after its group, whose id may be some participant's too.
            let is_team = system == System::Moodle && !self.by_name.contains_key(&name);
            return match self.by_alias.get(&name).filter(|_| is_team) {
                Some(members) => members.iter().copied().collect(),
                // An id whose name is another row's shows a download from another assignment.
                None => Vec::from_iter(self.by_id.get(id).copied().filter(|at| {
                    self.by_name
                        .get(&name)
                        .is_none_or(|named| named.contains(at))
                })),
            };
        }
        let by_id = id.and_then(|id| self.by_alias.get(&letters(id)));
        // An address that the gradebook does not have is a namesake's.
        if by_id.is_none() && self.has_addresses && id.is_some_and(|id| id.contains('@')) {
            return Vec::new();
        }
        let found = by_id
            .or(self.by_name.get(&name))
            .or(self.by_alias.get(&name));
        let only = found.filter(|students| students.len() == 1);
        only.into_iter().flatten().copied().collect()
    }
}

/// Returns the students of each person who has any, by the person's name, and warnings about the
/// rest.
pub(super) fn match_people(
    class: &mut Class,
    layout: &Layout,
) -> (BTreeMap<String, Vec<usize>>, Vec<String>) {
    let index = Index::of(&layout.students);
    let system = class.system.filter(|&system| system == layout.system);
    for person in &mut class.people {
        if let [only] = index.find(person, system)[..] {
            let student = &layout.students[only];
            person.hand_in.late |= student.is_late;
            if system == Some(System::Canvas) && person.hand_in.person_id.is_some() {
                person.rename(student.name.clone());
            }
        }
    }
    class.tell_namesakes_apart();

    let found: Vec<Vec<usize>> = class
        .people
        .iter()
        .map(|it| index.find(it, system))
        .collect();
    let mut claims = vec![0; layout.students.len()];
    found
        .iter()
        .flatten()
        .for_each(|&student| claims[student] += 1);
    let mut matches = BTreeMap::new();
    let (mut unknown, mut contested) = (Vec::new(), Vec::new());
    for (person, students) in class.people.iter().zip(found) {
        if students.is_empty() {
            unknown.push(person.name.clone());
        } else if students.iter().any(|&student| claims[student] > 1) {
            contested.push(person.name.clone());
        } else {
            matches.insert(person.name.clone(), students);
        }
    }
    let warnings = [
        naming(
            "graded, but no one row of the gradebook fits the name and the id of",
            unknown,
        ),
        naming(
            "not written, because they fit the same row of the gradebook:",
            contested,
        ),
    ];
    (matches, warnings.into_iter().flatten().collect())
}
