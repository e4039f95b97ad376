//! Turns a statement in Markdown into the LaTeX of a Kattis package.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Returns the line with which a statement starts.
pub fn title(title: &str) -> String {
    format!("\\problemname{{{}}}\n\n", escape(title))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped += "\\textbackslash{}",
            '^' | '~' => escaped += &format!("\\{c}{{}}"),
            '<' | '>' | '|' => escaped.extend(['$', c, '$']),
            '≤' => escaped += "$\\le$",
            '≥' => escaped += "$\\ge$",
            '≠' => escaped += "$\\ne$",
            '±' => escaped += "$\\pm$",
            '×' => escaped += "$\\times$",
            '−' => escaped += "$-$",
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Returns the body of a statement. A first heading is left out, because the title takes its place.
pub fn of_markdown(markdown: &str) -> String {
    let mut events =
        Parser::new_ext(markdown, Options::ENABLE_MATH | Options::ENABLE_TABLES).peekable();
    if events
        .next_if(|first| {
            matches!(
                first,
                Event::Start(Tag::Heading {
                    level: HeadingLevel::H1,
                    ..
                })
            )
        })
        .is_some()
    {
        events.find(|event| matches!(event, Event::End(TagEnd::Heading(_))));
    }
    let (mut tex, mut is_verbatim) = (String::new(), false);
    while let Some(event) = events.next() {
        is_verbatim ^= matches!(
            event,
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock)
        );
        tex += &match event {
            Event::Text(text) if is_verbatim => text.into_string(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => escape(&text),
            Event::Code(text) => format!("\\texttt{{{}}}", escape(&text)),
            Event::InlineMath(math) => format!("${math}$"),
            Event::DisplayMath(math) => format!("\\[{math}\\]"),
            Event::Start(Tag::Table(columns)) => {
                format!("\\begin{{tabular}}{{{}}}\n", "l".repeat(columns.len()))
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                events.find(|event| matches!(event, Event::End(TagEnd::Image)));
                format!("\\includegraphics[width=0.6\\textwidth]{{{dest_url}}}")
            }
            Event::End(TagEnd::TableCell)
                if matches!(events.peek(), Some(Event::Start(Tag::TableCell))) =>
            {
                " & ".into()
            }
            other => markup(&other).into(),
        };
    }
    tex
}

/// Returns the LaTeX for an event that holds no text.
fn markup(event: &Event<'_>) -> &'static str {
    match event {
        Event::Start(Tag::Heading {
            level: HeadingLevel::H1 | HeadingLevel::H2,
            ..
        }) => "\\section*{",
        Event::Start(Tag::Heading { .. }) => "\\subsection*{",
        Event::Start(Tag::Emphasis) => "\\emph{",
        Event::Start(Tag::Strong) => "\\textbf{",
        Event::Start(Tag::CodeBlock(_)) => "\\begin{verbatim}\n",
        Event::Start(Tag::List(None)) => "\\begin{itemize}\n",
        Event::Start(Tag::List(Some(_))) => "\\begin{enumerate}\n",
        Event::Start(Tag::Item) => "\\item{} ",
        Event::End(TagEnd::Heading(_)) => "}\n\n",
        Event::End(TagEnd::Emphasis | TagEnd::Strong) => "}",
        Event::End(TagEnd::CodeBlock) => "\\end{verbatim}\n\n",
        Event::End(TagEnd::List(false)) => "\\end{itemize}\n\n",
        Event::End(TagEnd::List(true)) => "\\end{enumerate}\n\n",
        Event::End(TagEnd::Table) => "\\end{tabular}\n\n",
        Event::End(TagEnd::TableHead) => " \\\\ \\hline\n",
        Event::End(TagEnd::TableRow) | Event::HardBreak => " \\\\{}\n",
        Event::End(TagEnd::Paragraph) => "\n\n",
        Event::End(TagEnd::Item) | Event::SoftBreak => "\n",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_escaped_and_mathematics_and_code_are_kept() {
        let markdown = "# T\n\n50% of `a_b` ≤ $10^9$\n\n## Input\n\n- *x*\n\n```\n#_\n```\n\n|a|b|\n|-|-|\n|1|2|\n";
        let tex = "50\\% of \\texttt{a\\_b} $\\le$ $10^9$\n\n\\section*{Input}\n\n\\begin{itemize}\n\\item{} \\emph{x}\n\\end{itemize}\n\n\
            \\begin{verbatim}\n#_\n\\end{verbatim}\n\n\\begin{tabular}{ll}\na & b \\\\ \\hline\n1 & 2 \\\\{}\n\\end{tabular}\n\n";
        assert_eq!(super::of_markdown(markdown), tex);
    }

    #[test]
    fn whatever_is_begun_in_a_damaged_statement_is_ended() {
        let markdown = "# T\n\n> 1. **a *b* $x$** ![c](d.png) [e](f)\n>    - é\n\n## In\n\n```c\n#_\n```\n\n|a|b|\n|-|-|\n|1|2|\n<b>$$y$$";
        judge_base::text::testing::for_each_damaged(markdown, 1000, |markdown| {
            let tex = super::of_markdown(&String::from_utf8_lossy(markdown));
            assert_eq!(
                tex.matches("\\begin{").count(),
                tex.matches("\\end{").count()
            );
        });
    }
}
