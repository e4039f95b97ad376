//! Selects cases by the names, paths and glob patterns that the user gives.

use std::collections::BTreeSet;
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;

use super::{Case, Problem};

impl Problem {
    /// Keeps only the cases that some pattern matches, and the problems that still have a case.
    /// With no patterns, it keeps everything. A pattern that matches no case at all is an error.
    pub fn select(problems: &mut Vec<Self>, patterns: &[String]) -> Result<()> {
        if patterns.is_empty() {
            return Ok(());
        }
        let mut selections = vec![BTreeSet::new(); problems.len()];
        for pattern in patterns {
            let mut has_matched = false;
            for (problem, selection) in problems.iter().zip(&mut selections) {
                let matched = problem.matching(pattern)?;
                has_matched |= !matched.is_empty();
                selection.extend(matched);
            }
            if !has_matched {
                let cases = problems.iter().flat_map(|problem| &problem.cases);
                let names: Vec<&String> = cases.map(|case| &case.name).collect();
                let error = Error::input(format!("no case matches `{pattern}`"));
                return Err(error.suggest(pattern, &names));
            }
        }
        for (problem, selection) in problems.iter_mut().zip(&selections) {
            problem.keep_cases(selection);
        }
        problems.retain(|problem| !problem.cases.is_empty());
        Ok(())
    }

    /// Returns the indices of the cases that a pattern matches.
    ///
    /// The pattern is tried as the exact name of a case, then as the path of an input file, and
    /// last as a glob for the name of a case or of a folder that it is in. `sample` also matches
    /// every sample, and `2` matches `sample-2` if it matches nothing else.
    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>> {
        if let Some(index) = self.cases.iter().position(|case| case.name == pattern) {
            return Ok(vec![index]);
        }
        if let Some(index) = self.case_with_input(pattern) {
            return Ok(vec![index]);
        }
        let glob = globset::Glob::new(pattern.trim_end_matches('/'))
            .map_err(Error::input)?
            .compile_matcher();
        let matches = |case: &Case| {
            let mut names = Path::new(&case.name).ancestors();
            names.any(|name| glob.is_match(name)) || (pattern == "sample" && case.is_sample)
        };
        let indices = |is_meant: &dyn Fn(&Case) -> bool| {
            Vec::from_iter((0..self.cases.len()).filter(|&index| is_meant(&self.cases[index])))
        };
        let matched = indices(&matches);
        let numbered = indices(&|case| case.name == format!("sample-{pattern}"));
        Ok(if matched.is_empty() {
            numbered
        } else {
            matched
        })
    }

    /// Finds the case whose input file has this path, which is what a shell's completion gives. The
    /// path may be only the end of the whole one, if no other input ends in the same way.
    fn case_with_input(&self, path: &str) -> Option<usize> {
        if !path.contains('.') {
            return None;
        }
        if let Ok(whole) = Path::new(path).canonical()
            && let Some(index) = self.cases.iter().position(|case| case.input == whole)
        {
            return Some(index);
        }
        let inputs = self.cases.iter().map(|case| &case.input).enumerate();
        let mut found = inputs.filter(|(_, input)| input.ends_with(path));
        let (index, first) = found.next()?;
        found.all(|(_, other)| other == first).then_some(index)
    }

    /// Keeps the cases with these indices, and records the names of the others as unselected.
    fn keep_cases(&mut self, indices: &BTreeSet<usize>) {
        for (index, case) in std::mem::take(&mut self.cases).into_iter().enumerate() {
            if indices.contains(&index) {
                self.cases.push(case);
            } else if !case.name.is_empty() {
                self.unselected.push(case.name);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_of_an_input_selects_it_although_another_ends_in_the_same_way() {
        // Tests run in the crate's folder, so this file stands for an input in the current one.
        let here = "Cargo.toml".canonical().unwrap();
        let mut problem = Problem::default();
        for input in [
            "/large/Cargo.toml".into(),
            here,
            "/a/1.in".into(),
            "/b/1.in".into(),
        ] {
            problem.add_case(Case {
                name: "case".into(),
                input,
                ..Case::default()
            });
        }
        assert_eq!(problem.matching("Cargo.toml").unwrap(), [1]);
        assert_eq!(problem.matching("b/1.in").unwrap(), [3]);
        assert!(problem.matching("1.in").unwrap().is_empty());
    }
}
