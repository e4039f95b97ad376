//! Shrinks an input of unknown format: applies edits for as long as the result still fails in the
//! same way.

use judge_base::error::Result;

use super::document::{Document, is_simpler};
use super::edits::{self, Edit};
use super::shape;

/// A sidestep is a random edit that keeps the failure, and may open a way to a smaller input.
/// Sidestepping ends when it has led to nothing smaller this many times in a row.
const MAX_FRUITLESS_SIDESTEPS: usize = 40;
/// How many random edits are offered to the oracle for one sidestep.
const SIDESTEP_CHOICES: usize = 24;
/// The sizes of input at which sidesteps are tried. With few tokens left, every single edit may
/// fail although a different small input exists.
const SIDESTEP_BYTES: std::ops::Range<usize> = 12..400;

/// Given a number of candidates and a way to make each, finds the first that is valid and still
/// fails.
pub type Oracle<'a> =
    &'a mut dyn FnMut(usize, &(dyn Fn(usize) -> Option<Vec<u8>> + Sync)) -> Result<Option<usize>>;

struct Shrinker<'a> {
    document: Document,
    /// The simplest document so far. Sidesteps may lead `document` away from it.
    simplest: Document,
    oracle: Oracle<'a>,
    has_time: &'a dyn Fn() -> bool,
}

/// Offers ever simpler edits of an input to the oracle. The oracle must keep the simplest one that
/// it has accepted, because that is the result.
pub fn shrink<'a>(input: &[u8], oracle: Oracle<'a>, has_time: &'a dyn Fn() -> bool) -> Result<()> {
    let document = Document::parse(input);
    let mut shrinker = Shrinker {
        simplest: document.clone(),
        document,
        oracle,
        has_time,
    };
    shrinker.settle()?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut fruitless = 0;
    let length = |shrinker: &Shrinker<'_>| shrinker.simplest.bytes().len();
    while fruitless < MAX_FRUITLESS_SIDESTEPS
        && SIDESTEP_BYTES.contains(&length(&shrinker))
        && has_time()
    {
        let before = length(&shrinker);
        shrinker.sidestep(&mut random)?;
        shrinker.drop_singly()?;
        fruitless = if length(&shrinker) < before {
            0
        } else {
            fruitless + 1
        };
    }
    shrinker.document = shrinker.simplest.clone();
    shrinker.settle()
}

impl Shrinker<'_> {
    /// Edits until no edit helps. Drops go first, from halves down to single items.
    fn settle(&mut self) -> Result<()> {
        loop {
            let mut has_shrunk = false;
            for parts in self.granularities() {
                has_shrunk |= self.drop_parts(parts)?;
            }
            if has_shrunk {
                continue;
            }
            for parts in self.granularities() {
                has_shrunk |= self.pass(|shrinker, from| {
                    shrinker.take_first(&edits::simplifications(&shrinker.document, parts), from)
                })?;
            }
            has_shrunk |= self.pass(|shrinker, from| {
                shrinker.take_first(&edits::lowerings(&shrinker.document), from)
            })?;
            if !has_shrunk {
                return Ok(());
            }
        }
    }

    /// Returns the numbers of chunks into which the input is cut: 2, 4, 8 and so on.
    fn granularities(&self) -> impl Iterator<Item = usize> + use<> {
        let length = self.document.bytes().len();
        std::iter::successors(Some(2), |parts| Some(parts * 2))
            .take_while(move |parts| *parts <= 2 * length)
    }

    fn drop_parts(&mut self, parts: usize) -> Result<bool> {
        self.pass(|shrinker, from| {
            shrinker.take_first(&edits::drops(&shape::axes(&shrinker.document), parts), from)
        })
    }

    /// Tries to drop each counted item by itself.
    fn drop_singly(&mut self) -> Result<bool> {
        self.pass(|shrinker, from| {
            let axes = shape::axes(&shrinker.document);
            let counted = axes.iter().filter(|axis| axis.count.is_some());
            let singles: Vec<Edit<'_>> = counted
                .flat_map(|axis| edits::drops(std::slice::from_ref(axis), axis.length.max(2)))
                .collect();
            shrinker.take_first(&singles, from)
        })
    }

    /// Goes once through a list of edits, which `step` makes anew after each success. Returns
    /// whether any helped.
    fn pass(
        &mut self,
        mut step: impl FnMut(&mut Self, usize) -> Result<Option<usize>>,
    ) -> Result<bool> {
        let mut position = None;
        while (self.has_time)()
            && let Some(index) = step(self, position.unwrap_or(0))?
        {
            position = Some(index);
        }
        Ok(position.is_some())
    }

    /// Takes the first edit from `from` on that makes the input simpler and still fail.
    fn take_first(&mut self, edits: &[Edit<'_>], from: usize) -> Result<Option<usize>> {
        let old = self.document.bytes();
        let taken = self.take(edits.get(from..).unwrap_or_default(), &|new| {
            is_simpler(new, &old)
        })?;
        Ok(taken.map(|index| from + index))
    }

    fn sidestep(&mut self, random: &mut fastrand::Rng) -> Result<()> {
        const STEPS: usize = 3;
        for _ in 0..STEPS {
            let old = self.document.bytes();
            let choices: Vec<Edit<'_>> = (0..SIDESTEP_CHOICES)
                .filter_map(|_| edits::sidestep(&self.document, random))
                .collect();
            self.take(&choices, &|new| new != old)?;
        }
        Ok(())
    }

    /// Applies the first edit whose result is wanted and still fails, and returns its index.
    fn take(
        &mut self,
        edits: &[Edit<'_>],
        is_wanted: &(dyn Fn(&[u8]) -> bool + Sync),
    ) -> Result<Option<usize>> {
        let document = &self.document;
        let candidate = |index: usize| {
            let bytes = edits[index].applied_to(document)?.bytes();
            is_wanted(&bytes).then_some(bytes)
        };
        let found = (self.oracle)(edits.len(), &candidate)?;
        if let Some(edited) = found.and_then(|index| edits[index].applied_to(document)) {
            if is_simpler(&edited.bytes(), &self.simplest.bytes()) {
                self.simplest = edited.clone();
            }
            self.document = edited;
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn simplest(input: &str, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut best = input.as_bytes().to_vec();
        let mut oracle = |count: usize, make: &(dyn Fn(usize) -> Option<Vec<u8>> + Sync)| {
            let found = (0..count)
                .find_map(|index| Some((index, make(index).filter(|bytes| fails(bytes))?)));
            Ok(found.map(|(index, bytes)| {
                if is_simpler(&bytes, &best) {
                    best = bytes;
                }
                index
            }))
        };
        shrink(input.as_bytes(), &mut oracle, &|| true).unwrap();
        best
    }

    fn shrunk(input: &str, fails: impl Fn(&[Vec<i64>]) -> Option<bool>) -> String {
        let parse = |bytes: &[u8]| -> Option<Vec<Vec<i64>>> {
            str::from_utf8(bytes)
                .ok()?
                .lines()
                .map(|line| line.split(' ').map(|token| token.parse().ok()).collect())
                .collect()
        };
        let fails = |bytes: &[u8]| parse(bytes).and_then(|lines| fails(&lines)) == Some(true);
        assert!(fails(input.as_bytes()));
        String::from_utf8(simplest(input, fails)).unwrap()
    }

    #[test]
    fn an_edge_list_shrinks_to_the_triangle_in_it() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut edges: Vec<(i64, i64)> =
            (2..=300).map(|node| (random.i64(1..node), node)).collect();
        edges.extend([(217, 95), (95, 140), (140, 217)]);
        random.shuffle(&mut edges);
        let input = edges
            .iter()
            .fold(format!("300 {}\n", edges.len()), |text, (a, b)| {
                text + &format!("{a} {b}\n")
            });
        let small = shrunk(&input, |lines| {
            let (&[nodes, count], edges) = (&lines.first()?[..], &lines[1..]) else {
                return None;
            };
            let is_edge = |edge: &Vec<i64>| {
                edge.len() == 2
                    && edge[0] != edge[1]
                    && edge.iter().all(|end| (1..=nodes).contains(end))
            };
            let joined = |a, b| edges.iter().any(|edge| *edge == [a, b] || *edge == [b, a]);
            let is_valid = edges.len() as i64 == count && edges.iter().all(is_edge);
            Some(
                is_valid
                    && edges.iter().any(|edge| {
                        edges
                            .iter()
                            .filter(|other| other.contains(&edge[0]))
                            .flatten()
                            .any(|&third| joined(edge[0], third) && joined(edge[1], third))
                    }),
            )
        });
        assert!(small.starts_with("3 3\n"), "{small}");
    }

    #[test]
    fn a_file_of_test_cases_shrinks_to_the_one_that_fails() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut input = String::from("30\n");
        for case in 0..30 {
            let rows = random.usize(3..9);
            input += &format!("{rows}\n");
            input.extend((0..rows).map(|row| {
                format!(
                    "{} {}\n",
                    random.i64(1..500),
                    if (case, row) == (17, 2) { 90_000 } else { 7 }
                )
            }));
        }
        let small = shrunk(&input, |lines| {
            let (mut rest, mut has_large) = (lines.get(1..)?, false);
            for _ in 0..*lines[0].first().filter(|_| lines[0].len() == 1)? {
                let (rows, after) = rest.get(1..)?.split_at_checked(
                    usize::try_from(rest[0][0])
                        .ok()
                        .filter(|_| rest[0].len() == 1)?,
                )?;
                has_large |= rows
                    .iter()
                    .map(|row| (row.len() == 2 && row[0] >= 1).then(|| row[1] >= 1234))
                    .collect::<Option<Vec<_>>>()?
                    .contains(&true);
                rest = after;
            }
            Some(rest.is_empty() && has_large)
        });
        assert_eq!(small, "1\n1\n1 1234\n");
    }

    #[test]
    fn large_numbers_that_must_add_up_come_down_in_few_steps() {
        let tries = std::cell::Cell::new(0);
        let small = shrunk("4\n900000000 800000000 700000000 600000000\n", |lines| {
            tries.set(tries.get() + 1);
            assert!(tries.get() < 50_000);
            let [count, values] = lines else { return None };
            let is_valid = *count == [values.len() as i64]
                && values.iter().all(|value| *value <= 1_000_000_000);
            Some(is_valid && values.iter().sum::<i64>() >= 1 << 31)
        });
        assert_eq!(
            small
                .split_whitespace()
                .skip(1)
                .flat_map(str::parse::<i64>)
                .sum::<i64>(),
            1 << 31,
            "{small}"
        );
    }

    proptest! {
        #![proptest_config(judge_base::text::testing::seeded(300))]

        #[test]
        fn any_text_shrinks_to_something_that_still_fails(input in "([0-4]{1,2}[ \n]|[ab.#]{1,4}[ \n]|-7 |999999999999999999\n|\n){1,14}", salt in 0..5usize) {
            let fails = |bytes: &[u8]| bytes == input.as_bytes() || (bytes.iter().map(|&byte| byte as usize).sum::<usize>() + salt).is_multiple_of(5);
            let small = simplest(&input, fails);
            prop_assert!(fails(&small) && small.len() <= input.len());
        }
    }
}
