//! Reduces a compiler's message to what it has in common with others about the same mistake.

/// The linker's words for a missing function. Its own `error` line says only that it failed.
const UNDEFINED: &str = "undefined reference";
const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];

/// Returns whether a line of a compiler's message reports an error.
pub fn is_error(line: &str) -> bool {
    ["rror:", "rror[", "rror CS", UNDEFINED]
        .iter()
        .any(|sign| line.contains(sign))
}

/// Returns the first error of a message, without its place and the names that its author chose.
pub fn gist(message: &str) -> String {
    let line = message.lines().find(|line| is_error(line));
    let line = line.or(message.lines().last()).unwrap_or_default();
    let error = match (line.find(UNDEFINED), line.split_once("error: ")) {
        (Some(start), _) => &line[start..],
        (None, Some((_, error))) => error,
        (None, None) => line,
    };
    // A suggestion or a line number would part people who made one mistake.
    let error = ["; did you mean", " (detected at", " on line "]
        .iter()
        .fold(error, |error, tail| {
            error.split(tail).next().unwrap_or(error)
        });
    let mut gist = String::new();
    let mut rest = error.trim();
    while let Some((before, quoted)) = rest.split_once(QUOTES)
        && let Some((inside, after)) = quoted.split_once(QUOTES)
    {
        let is_name = inside.contains(char::is_alphanumeric) && inside != "main";
        gist += &format!("{before}'{}'", if is_name { "…" } else { inside });
        rest = after;
    }
    gist + rest
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn the_place_and_the_names_are_dropped() {
        for (message, expected) in [
            (
                "a.c: In function ‘main’:\na.c:3:9: error: expected ‘;’ before ‘return’",
                "expected ';' before '…'",
            ),
            (
                "a.cpp:1:2: error: 'cot' was not declared; did you mean 'cout'?",
                "'…' was not declared",
            ),
            (
                "ld: x.o: undefined reference to `main'\ncollect2: error: ld returned 1",
                "undefined reference to 'main'",
            ),
            (
                "  File \"a.py\", line 2\nSyntaxError: expected ':'",
                "SyntaxError: expected ':'",
            ),
            (
                "error[E0425]: cannot find value `n`",
                "error[E0425]: cannot find value '…'",
            ),
            ("", ""),
        ] {
            assert_eq!(gist(message), expected);
        }
    }
}
