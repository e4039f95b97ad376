//! Reads the table that a linker prints for `--cref`. It has a line for each name, with the file
//! that defines it. The lines below that are indented, and each has another file that knows it.

/// The name of a function or variable, and where it occurs.
pub struct Symbol<'a> {
    /// The name, as the object files spell it.
    pub name: &'a str,
    /// The file that defines it, and then the others. A member of a library is `LIBRARY(MEMBER)`.
    files: Vec<&'a str>,
}

impl Symbol<'_> {
    /// Returns whether the program's own sources define it.
    pub fn is_defined_by_program(&self) -> bool {
        self.files.first().is_some_and(|file| is_own(file))
    }

    /// Returns whether the program's own sources define or use it.
    pub fn is_known_to_program(&self) -> bool {
        self.files.iter().any(|file| is_own(file))
    }

    /// Returns whether the C library or the start-up code defines or uses it. The C++ library does
    /// not count, because it calls the program's own definitions however it is linked.
    pub fn is_known_to_c_library(&self) -> bool {
        let is_foreign = |file: &&str| !is_own(file) && !file.contains("libstdc++.a(");
        self.files.iter().any(is_foreign)
    }
}

/// Returns whether an input of the linker was compiled from the program's sources.
fn is_own(file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    // GCC names its temporary objects like `ccXXXXXX.o`.
    name.starts_with("cc") && name.ends_with(".o")
}

/// Returns the symbols of the table in what a linker has printed.
pub fn symbols(printed: &str) -> Vec<Symbol<'_>> {
    let lines = printed.lines();
    let rows = lines.skip_while(|line| !line.starts_with("Symbol "));
    let mut symbols: Vec<Symbol<'_>> = Vec::new();
    for row in rows.skip(1) {
        let (name, file) = row.split_once(' ').unwrap_or((row, ""));
        if !name.is_empty() {
            let files = Vec::new();
            symbols.push(Symbol { name, files });
        }
        let file = file.trim_ascii();
        if let Some(symbol) = symbols.last_mut()
            && !file.is_empty()
        {
            symbol.files.push(file);
        }
    }
    symbols
}
