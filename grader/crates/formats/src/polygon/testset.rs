//! The tests of a Polygon package: their limits, groups and points, and how to make those that are missing.

use std::collections::BTreeMap;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{
    Appraisal, Case, CheckerScoring, Generation, GeneratorRun, Group, Problem, ScoreAggregation,
    Scoring,
};

use super::programs::Programs;
use super::xml::Element;
use crate::package::{MAX_GROUPS, Package, needed_first, score_as_whole};

const MAX_TESTS: f64 = 10_000.0;
const MAX_POINTS: f64 = 1e9;
const MAX_CHECKER_BYTES: usize = 32 << 20;
const IN_PERCENT: &str = "treat-points-from-checker-as-percent";

/// A test with its number, from 1. Old packages give only a count, and so no element.
#[derive(Clone, Copy)]
struct Test<'a> {
    number: usize,
    element: Option<Element<'a>>,
}

impl<'a> Test<'a> {
    fn get(self, attribute: &str) -> Option<&'a str> {
        self.element?.get(attribute)
    }
}

fn points(element: Element<'_>) -> Result<Option<f64>> {
    element
        .get("points")
        .map(|text| element.number(text, 0.0..=MAX_POINTS))
        .transpose()
}

pub fn add(
    package: &Package<'_>,
    judging: Element<'_>,
    programs: &Programs<'_>,
    problem: &mut Problem,
) -> Result<()> {
    let main = judging
        .all("testset")
        .into_iter()
        .find(|set| set.get("name") == Some("tests"));
    let set = main.map_or_else(|| judging.require("testset"), Ok)?;
    let known = "time-limit memory-limit test-count input-path-pattern answer-path-pattern output-path-pattern tests groups";
    set.expect_only(&format!("{known} {IN_PERCENT}"), &mut problem.warnings);
    let number = |name: &str, range| {
        set.require(name)
            .and_then(|element| element.number(element.text(), range))
    };
    let limits = &mut problem.settings.limits;
    limits.time = Duration::from_secs_f64(number("time-limit", 1.0..=86_400_000.0)? / 1000.0);
    limits.memory = number("memory-limit", 1.0..=1e12)? as u64;

    let listed = set.all("tests/test");
    let count = number("test-count", 1.0..=MAX_TESTS)? as usize;
    if !listed.is_empty() && listed.len() != count {
        return Err(set.error(format!(
            "<test-count> is {count}, but {} tests are listed",
            listed.len()
        )));
    }
    let mut tests: Vec<Test<'_>> = (1..=count)
        .map(|number| Test {
            number,
            element: listed.get(number - 1).copied(),
        })
        .collect();
    let declared = add_groups(set, &tests, &mut problem.scoring)?;
    order(&mut tests, &problem.scoring);

    let mut maker = Maker {
        programs,
        generation: Generation::default(),
        generators: BTreeMap::new(),
    };
    let tells_group = programs.checker_asks_for_group() && problem.task.interactor.is_none();
    for (index, &test) in tests.iter().enumerate() {
        let (input, answer) = (
            path_of(set, "input", test.number)?,
            path_of(set, "answer", test.number)?,
        );
        let mut arguments = vec![
            "--testset".to_owned(),
            set.get("name").unwrap_or("tests").into(),
        ];
        arguments.extend(
            test.get("group")
                .into_iter()
                .flat_map(|group| ["--group".into(), group.into()]),
        );
        let mut case = Case {
            name: input.rsplit('/').next().unwrap_or_default().into(),
            is_sample: test.get("sample") == Some("true"),
            group: group_of(test, &problem.scoring),
            settings: problem.settings.clone(),
            ..Case::default()
        };
        case.input = match test
            .element
            .filter(|_| test.get("method") == Some("generated"))
        {
            Some(element) if package.find(&input)?.is_none() => {
                maker.order(element, index, test.number)?;
                package.root.join(input)
            }
            _ => package.file(&input)?,
        };
        case.answer = Some(if package.find(&answer)?.is_some() {
            package.file(&answer)?
        } else {
            maker.generation.unanswered.push(index);
            package.root.join(answer)
        });
        case.settings.max_score = test
            .element
            .map(points)
            .transpose()?
            .flatten()
            .unwrap_or(0.0);
        if tells_group {
            case.settings.checker_arguments.clone_from(&arguments);
        }
        maker.generation.validator_arguments.push(arguments);
        problem.add_case(case);
    }
    let next = package.root.join(path_of(set, "input", count + 1)?);
    if next.exists() {
        let file = text::path(&next);
        problem.warnings.push(format!(
            "{file} and any later tests are left out, because <test-count> is {count}"
        ));
    }
    let says = |element: Element<'_>| {
        element
            .get(IN_PERCENT)
            .or(element.first(IN_PERCENT).map(Element::text))
            == Some("true")
    };
    give_points(
        &declared,
        if says(set) || says(judging) {
            CheckerScoring::Percent
        } else {
            CheckerScoring::Points
        },
        problem,
    );
    maker.finish(set, problem)
}

/// Fills in a pattern such as `tests/%02d.a`.
fn path_of(set: Element<'_>, role: &str, number: usize) -> Result<String> {
    let pattern = set.require(&format!("{role}-path-pattern"))?;
    let filled = pattern.text().split_once('%').and_then(|(start, rest)| {
        let (width, end) = rest.split_once('d')?;
        let width = if width.is_empty() {
            0
        } else {
            width.parse().ok().filter(|&width: &usize| width < 20)?
        };
        Some(format!("{start}{number:0width$}{end}"))
    });
    filled.ok_or_else(|| {
        pattern.error(format!(
            "`{}` is not a pattern such as tests/%02d",
            pattern.text()
        ))
    })
}

fn group_of(test: Test<'_>, scoring: &Scoring) -> usize {
    test.get("group")
        .and_then(|name| scoring.find(name))
        .unwrap_or(Scoring::ROOT)
}

/// Returns each group's own points, by its index.
fn add_groups(
    set: Element<'_>,
    tests: &[Test<'_>],
    scoring: &mut Scoring,
) -> Result<BTreeMap<usize, f64>> {
    let declared = set.all("groups/group");
    let mut names: Vec<&str> = Vec::new();
    for name in tests
        .iter()
        .filter_map(|test| test.get("group"))
        .chain(declared.iter().filter_map(|group| group.get("name")))
    {
        if !names.contains(&name) {
            names.push(name);
        }
        if names.len() > MAX_GROUPS {
            return Err(set.error(format!("a problem may have {MAX_GROUPS} groups")));
        }
    }
    let element = |name: &str| {
        declared
            .iter()
            .copied()
            .find(|group| group.get("name") == Some(name))
    };
    let position = |dependency: Element<'_>| {
        let name = dependency.attribute("group")?;
        names
            .iter()
            .position(|known| *known == name)
            .ok_or_else(|| dependency.error(format!("there is no group `{name}`")))
    };
    let dependencies = |name: &&str| {
        element(name)
            .into_iter()
            .flat_map(|group| group.all("dependencies/dependency"))
            .map(position)
            .collect()
    };
    let needs: Vec<Vec<usize>> = names.iter().map(dependencies).collect::<Result<_>>()?;
    let mut own_points = BTreeMap::new();
    for index in needed_first(&needs).map_err(|error| error.context(set.place()))? {
        let element = element(names[index]);
        let aggregation = match element.and_then(|group| Some((group, group.get("points-policy")?)))
        {
            None | Some((_, "each-test")) => ScoreAggregation::Sum,
            Some((_, "complete-group")) => ScoreAggregation::AllOrNothing,
            Some((group, other)) => {
                return Err(
                    crate::package::unsupported(format!("the points policy `{other}`"))
                        .context(group.place()),
                );
            }
        };
        let needs = needs[index]
            .iter()
            .filter_map(|&needed| scoring.find(names[needed]))
            .collect();
        let group = scoring.add(Group {
            name: names[index].into(),
            aggregation,
            needs,
            ..Group::default()
        });
        own_points.extend(
            element
                .map(points)
                .transpose()?
                .flatten()
                .map(|points| (group, points)),
        );
    }
    Ok(own_points)
}

/// Tests keep their order, unless one would then run before a test that it depends on.
fn order(tests: &mut [Test<'_>], scoring: &Scoring) {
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

fn give_points(declared: &BTreeMap<usize, f64>, scores: CheckerScoring, problem: &mut Problem) {
    for (&group, points) in declared {
        let mut cases: Vec<&mut Case> = problem
            .cases
            .iter_mut()
            .filter(|case| case.group == group)
            .collect();
        if cases.iter().all(|case| case.settings.max_score == 0.0) {
            let max_score = points / cases.len() as f64;
            cases
                .iter_mut()
                .for_each(|case| case.settings.max_score = max_score);
        }
    }
    let pointless: Vec<usize> = (0..problem.cases.len())
        .filter(|&index| problem.cases[index].settings.max_score == 0.0)
        .collect();
    let has_no_points = pointless.len() == problem.cases.len();
    if scores == CheckerScoring::Points && !pointless.is_empty() && may_award_points(problem) {
        problem.preparation.appraisal = Some(Appraisal {
            cases: pointless,
            scoring: problem.scoring.clone(),
        });
    }
    if has_no_points {
        score_as_whole(problem);
    } else {
        problem
            .cases
            .iter_mut()
            .for_each(|case| case.settings.scores = scores);
    }
}

/// Whether the checker's source has the word `points`, or testlib's function for giving them.
fn may_award_points(problem: &Problem) -> bool {
    let Some(path) = problem
        .task
        .checker
        .as_ref()
        .and_then(|checker| checker.path())
    else {
        return false;
    };
    let source = text::head(path, MAX_CHECKER_BYTES).to_ascii_lowercase();
    ["points", "quitp"]
        .iter()
        .any(|word| memchr::memmem::find(&source, word.as_bytes()).is_some())
}

struct Maker<'a> {
    programs: &'a Programs<'a>,
    generation: Generation,
    /// Their indices, by name.
    generators: BTreeMap<String, usize>,
}

impl Maker<'_> {
    fn order(&mut self, test: Element<'_>, case: usize, number: usize) -> Result<()> {
        let words = shell_words::split(test.attribute("cmd")?)
            .map_err(|error| test.error(format!("`cmd` has a {error}")))?;
        let (name, arguments) = words
            .split_first()
            .ok_or_else(|| test.error("`cmd` names no generator"))?;
        let Generation {
            generators, runs, ..
        } = &mut self.generation;
        if !self.generators.contains_key(name) {
            self.generators.insert(name.clone(), generators.len());
            generators.push(self.programs.generator(name, test)?);
        }
        let generator = self.generators[name];
        let spellings = |file: &str| {
            vec![
                file.to_owned(),
                format!("{number}"),
                format!("0{number}"),
                format!("00{number}"),
            ]
        };
        let made = (
            case,
            test.get("from-file").map(spellings).unwrap_or_default(),
        );
        match runs
            .iter_mut()
            .find(|order| order.generator == generator && order.arguments == arguments)
        {
            Some(order) => order.cases.push(made),
            None => runs.push(GeneratorRun {
                generator,
                arguments: arguments.to_vec(),
                cases: vec![made],
            }),
        }
        Ok(())
    }

    fn finish(mut self, set: Element<'_>, problem: &mut Problem) -> Result<()> {
        let generation = &mut self.generation;
        if generation.runs.is_empty() && generation.unanswered.is_empty() {
            return Ok(());
        }
        if !generation.unanswered.is_empty() {
            let missing = || {
                set.error(
                    "some tests have no answer, and no solution is tagged `main` to make them",
                )
            };
            generation.solution = Some(
                problem
                    .task
                    .apply_overrides(problem.reference.as_ref().ok_or_else(missing)?),
            );
        }
        generation.validators = self.programs.validators()?;
        problem.preparation.generation = Some(self.generation);
        Ok(())
    }
}
