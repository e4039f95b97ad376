//! Reads the test set of a Polygon package: its limits, and the files of each test.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Case, CheckerScoring, Problem, Scoring};

use super::generation::GenerationPlanner;
use super::groups;
use super::programs::Programs;
use super::xml::Element;
use crate::shared::package::Package;

const MAX_TESTS: f64 = 10_000.0;

/// The attribute or element which says that the checker's points are a percentage of the test's.
const IN_PERCENT: &str = "treat-points-from-checker-as-percent";

/// One test of the test set.
#[derive(Clone, Copy)]
struct Test<'a> {
    /// Its number, counted from 1.
    number: usize,
    /// Its `<test>`. Old packages give only a count of tests, and so have none.
    element: Option<Element<'a>>,
}

impl<'a> Test<'a> {
    fn get(self, attribute: &str) -> Option<&'a str> {
        self.element?.get(attribute)
    }
}

/// Adds the tests of the test set named `tests`, or else of the first one, to the problem.
pub fn add(
    package: &Package<'_>,
    judging: Element<'_>,
    programs: &Programs<'_>,
    problem: &mut Problem,
) -> Result<()> {
    let testsets = judging.all("testset");
    let testset = match testsets.iter().find(|set| set.get("name") == Some("tests")) {
        Some(&main) => main,
        None => judging.require("testset")?,
    };
    let known = "time-limit memory-limit test-count input-path-pattern answer-path-pattern \
        output-path-pattern tests groups";
    testset.warn_of_unknown(&format!("{known} {IN_PERCENT}"), &mut problem.warnings);
    let limits = &mut problem.settings.limits;
    let milliseconds = child_number(testset, "time-limit", 1.0..=86_400_000.0)?;
    limits.time = Duration::from_secs_f64(milliseconds / 1000.0);
    limits.memory = child_number(testset, "memory-limit", 1.0..=1e12)? as u64;

    let mut tests = list_tests(testset)?;
    let used_groups = tests.iter().filter_map(|test| test.get("group"));
    let group_points = groups::add(testset, used_groups, &mut problem.scoring)?;
    sort_by_dependencies(&mut tests, &problem.scoring);

    let mut planner = GenerationPlanner::new(programs);
    let tells_group = programs.checker_asks_for_group() && problem.task.interactor.is_none();
    for &test in &tests {
        let mut case = read_case(package, testset, test, problem, &mut planner)?;
        let mut arguments = vec![
            "--testset".to_owned(),
            testset.get("name").unwrap_or("tests").into(),
        ];
        if let Some(group) = test.get("group") {
            arguments.extend(["--group".into(), group.into()]);
        }
        if tells_group {
            case.settings.checker_arguments.clone_from(&arguments);
        }
        planner.add_validator_arguments(arguments);
        problem.add_case(case);
    }
    let count = tests.len();
    let next = package.root.join(path_of(testset, "input", count + 1)?);
    if next.exists() {
        let file = text::path(&next);
        problem.warnings.push(format!(
            "{file} and any later tests are left out, because <test-count> is {count}"
        ));
    }
    let scores = if counts_in_percent(testset) || counts_in_percent(judging) {
        CheckerScoring::Percent
    } else {
        CheckerScoring::Points
    };
    groups::give_points(&group_points, scores, problem);
    planner.finish(testset, problem)
}

/// The number in a child element, which must exist.
fn child_number(parent: Element<'_>, name: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let child = parent.require(name)?;
    child.number(child.text(), range)
}

fn counts_in_percent(element: Element<'_>) -> bool {
    let as_child = element.first(IN_PERCENT).map(Element::text);
    element.get(IN_PERCENT).or(as_child) == Some("true")
}

/// The tests that `<test-count>` announces, in the order of their numbers.
fn list_tests(testset: Element<'_>) -> Result<Vec<Test<'_>>> {
    let listed = testset.all("tests/test");
    let count = child_number(testset, "test-count", 1.0..=MAX_TESTS)? as usize;
    if !listed.is_empty() && listed.len() != count {
        let message = format!(
            "<test-count> is {count}, but {} tests are listed",
            listed.len()
        );
        return Err(testset.error(message).into());
    }
    let test = |number: usize| Test {
        number,
        element: listed.get(number - 1).copied(),
    };
    Ok((1..=count).map(test).collect())
}

/// Reads a test as the problem's next case, and plans to make those of its files that the package
/// lacks.
fn read_case(
    package: &Package<'_>,
    testset: Element<'_>,
    test: Test<'_>,
    problem: &Problem,
    planner: &mut GenerationPlanner<'_>,
) -> Result<Case> {
    let index = problem.cases.len();
    let input = path_of(testset, "input", test.number)?;
    let answer = path_of(testset, "answer", test.number)?;
    let name = input.rsplit('/').next().unwrap_or_default().into();
    let input = if let Some(element) = test.element
        && element.get("method") == Some("generated")
        && package.find(&input)?.is_none()
    {
        planner.add_input(element, index, test.number)?;
        package.root.join(input)
    } else {
        package.file(&input)?
    };
    let answer = if package.find(&answer)?.is_some() {
        package.file(&answer)?
    } else {
        planner.add_answer(index);
        package.root.join(answer)
    };
    let mut settings = problem.settings.clone();
    settings.max_score = groups::points(test.element)?.unwrap_or(0.0);
    Ok(Case {
        name,
        input,
        answer: Some(answer),
        is_sample: test.get("sample") == Some("true"),
        group: group_of(test, &problem.scoring),
        settings,
        ..Case::default()
    })
}

/// The path of a test's file, where `role` is `input` or `answer`.
fn path_of(testset: Element<'_>, role: &str, number: usize) -> Result<String> {
    let element = testset.require(&format!("{role}-path-pattern"))?;
    let pattern = element.text();
    fill_pattern(pattern, number).ok_or_else(|| {
        let message = format!("`{pattern}` is not a pattern such as tests/%02d");
        element.error(message).into()
    })
}

/// Puts a number into a pattern such as `tests/%02d.a`. Returns `None` if the text is no such
/// pattern.
fn fill_pattern(pattern: &str, number: usize) -> Option<String> {
    const MAX_WIDTH: usize = 19;
    let (start, rest) = pattern.split_once('%')?;
    let (width, end) = rest.split_once('d')?;
    let width = if width.is_empty() {
        0
    } else {
        width.parse().ok()?
    };
    if width > MAX_WIDTH {
        return None;
    }
    Some(format!("{start}{number:0width$}{end}"))
}

/// The index of a test's group. A test with no group is in the root.
fn group_of(test: Test<'_>, scoring: &Scoring) -> usize {
    test.get("group")
        .and_then(|name| scoring.find(name))
        .unwrap_or(Scoring::ROOT)
}

/// Sorts the tests by group if one would otherwise run before a test that it depends on.
fn sort_by_dependencies(tests: &mut [Test<'_>], scoring: &Scoring) {
    let last: BTreeMap<usize, usize> = tests
        .iter()
        .map(|&test| (group_of(test, scoring), test.number))
        .collect();
    let is_early = |&test: &Test<'_>| {
        scoring.groups[group_of(test, scoring)]
            .needs
            .iter()
            .any(|needed| last.get(needed) > Some(&test.number))
    };
    if tests.iter().any(is_early) {
        tests.sort_by_cached_key(|&test| group_of(test, scoring));
    }
}
