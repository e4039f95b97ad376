//! Draws the screen of `judge similar`.

use judge_base::text::{list, people};
use judge_model::report::{Evidence, Report, SimilarPair};

use super::{BOLD, DIM, DOUBTFUL, Table, labelled, paint, plain};

/// The most pairs on the screen.
const MAX_PAIRS: usize = 20;
/// The most clusters on the screen.
const MAX_CLUSTERS: usize = 10;
/// The most names in one line.
const MAX_NAMED: usize = 8;

/// Draws the leading pairs, the clusters, and what was not compared.
pub fn draw(report: &Report) -> Vec<String> {
    let (Some(pairs), Some(evidence)) = (&report.pairs, &report.evidence) else {
        return Vec::new();
    };
    let compared = evidence.compared.iter();
    let compared = compared.map(|(problem, &number)| format!("{problem}: {}", people(number)));
    let mut lines = vec![paint(BOLD, Vec::from_iter(compared).join(" · "))];
    let shown = SimilarPair::leading(pairs, MAX_PAIRS);
    let shown = Vec::from_iter(shown.into_iter().map(|index| &pairs[index]));
    if shown.is_empty() {
        lines.push("  No two submissions share a passage.".into());
    } else {
        lines.extend(table(&shown, evidence.compared.len() > 1).lines("  "));
    }
    if shown.len() < pairs.len() {
        let text = format!("  These are {} of {} pairs.", shown.len(), pairs.len());
        lines.push(paint(DIM, text));
    }
    lines.push(String::new());
    for (cluster, number) in evidence.clusters.iter().take(MAX_CLUSTERS).zip(1..) {
        let text = format!("{} ({})", list(&cluster.people, MAX_NAMED), cluster.problem);
        lines.push(labelled(BOLD, &format!("cluster {number}:"), text));
    }
    if evidence.clusters.len() > MAX_CLUSTERS {
        let text = format!(
            "These are {MAX_CLUSTERS} of {} clusters.",
            evidence.clusters.len()
        );
        lines.push(paint(DIM, text));
    }
    if shown.iter().any(|pair| pair.little_code) {
        let text = "so little is their own that they may be alike by chance";
        lines.push(labelled(DOUBTFUL, "little code:", text));
    }
    for (reason, names) in evidence.left_out_by_reason() {
        let text = format!("{} ({reason})", list(&names, MAX_NAMED));
        lines.push(labelled(DOUBTFUL, "not compared:", text));
    }
    lines.push(Evidence::CAUTION.into());
    lines
}

fn table(pairs: &[&SimilarPair], shows_problem: bool) -> Table {
    let mut table = Table::new("rl");
    let title = if shows_problem { "problem" } else { "" };
    table.header(["shared", title, "first", "second"]);
    for pair in pairs {
        let cluster = pair.cluster.map(|index| format!("cluster {}", index + 1));
        let little = pair.little_code.then(|| paint(DOUBTFUL, "little code"));
        table.row([
            paint(BOLD, format!("{}%", pair.percent())),
            plain(if shows_problem { &pair.problem } else { "" }),
            plain(&pair.first),
            plain(&pair.second),
            Vec::from_iter(cluster.into_iter().chain(little)).join(", "),
        ]);
    }
    table
}
