//! Draws the HTML report of `judge similar`.

use askama::Template;
use judge_base::text::{list, people};
use judge_model::report::{Evidence, Report, SimilarPair, Span};

use super::{count, plain};

/// The most people or files that one list on the page names.
const MAX_NAMED: usize = 1000;
/// The number of colours that passages take in turn.
const COLOURS: usize = 6;

/// The page with the clusters, and the leading pairs side by side.
#[derive(Template)]
#[template(path = "html/similar.html")]
pub struct SimilarPage<'a> {
    pub report: &'a Report,
    pub pairs: &'a [SimilarPair],
    pub evidence: &'a Evidence,
}

/// One person's side of a pair.
struct Side<'a> {
    person: &'a str,
    /// The path and the lines of each file.
    files: Vec<(&'a str, Vec<Vec<Piece>>)>,
}

/// A part of a line that is marked in one way.
struct Piece {
    text: String,
    marks: Marks,
    /// Whether a passage starts with it.
    starts_passage: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Marks {
    /// The index of the shared passage.
    passage: Option<usize>,
    is_discounted: bool,
}

impl SimilarPage<'_> {
    /// Returns the pairs that have passages, each with its rank.
    fn shown(&self) -> Vec<(&SimilarPair, usize)> {
        let ranked = self.pairs.iter().zip(1..);
        ranked.filter(|it| !it.0.passages.is_empty()).collect()
    }

    /// Returns the rank of each shown pair of a cluster, with the pair.
    fn shown_in(&self, cluster: &usize) -> Vec<(&SimilarPair, usize)> {
        let mut shown = self.shown();
        shown.retain(|(pair, _)| pair.cluster == Some(*cluster));
        shown
    }

    fn sides<'a>(&'a self, pair: &'a SimilarPair) -> Vec<Side<'a>> {
        let side = |(index, person): (usize, &'a String)| {
            let mut submissions = self.evidence.submissions.iter();
            let code = submissions.find(|it| it.problem == pair.problem && it.person == *person);
            let mut files = Vec::new();
            for (number, file) in code.iter().flat_map(|code| &code.files).enumerate() {
                let mut marks = vec![Marks::default(); file.text.len()];
                for span in code.iter().flat_map(|code| &code.discounted) {
                    within(&mut marks, number, span).for_each(|it| it.is_discounted = true);
                }
                for (passage, spans) in pair.passages.iter().enumerate() {
                    within(&mut marks, number, &spans[index])
                        .for_each(|it| it.passage = Some(passage));
                }
                files.push((&*file.path, lines(&file.text, &marks)));
            }
            Side { person, files }
        };
        [&pair.first, &pair.second]
            .into_iter()
            .enumerate()
            .map(side)
            .collect()
    }
}

/// Returns the marks of a span's bytes. A span of another file, or of a damaged report, has none.
fn within<'a>(marks: &'a mut [Marks], file: usize, span: &Span) -> std::slice::IterMut<'a, Marks> {
    let marks = marks.get_mut(span.start..span.end);
    marks
        .filter(|_| span.file == file)
        .unwrap_or_default()
        .iter_mut()
}

/// Cuts a text into lines, and those wherever the marks of its bytes change.
fn lines(text: &str, marks: &[Marks]) -> Vec<Vec<Piece>> {
    let mut lines = Vec::new();
    let mut at = 0;
    for line in text.split_terminator('\n') {
        let mut pieces = Vec::new();
        let mut bytes = line.as_bytes();
        for run in marks[at..at + line.len()].chunk_by(Marks::eq) {
            let text = String::from_utf8_lossy(&bytes[..run.len()]);
            pieces.push(Piece {
                text: plain(text.replace('\t', "    ")),
                marks: run[0],
                starts_passage: at == 0 || marks[at - 1].passage != run[0].passage,
            });
            bytes = &bytes[run.len()..];
            at += run.len();
        }
        at += 1;
        lines.push(pieces);
    }
    lines
}
