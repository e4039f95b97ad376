//! Judge0's languages, as far as judge has them.

use judge_workflows::serve::{Code, Service};
use serde_json::{Value, json};

pub const TEXT: i64 = 43;
pub const EXECUTABLE: i64 = 44;
pub const MULTI_FILE: i64 = 89;
/// The ids below this are archived.
pub const FIRST_ACTIVE: i64 = 43;

/// One of Judge0's languages.
pub struct Language {
    pub id: i64,
    pub name: &'static str,
    /// judge's name for the language or the dialect.
    own_name: &'static str,
    file_name: &'static str,
}

const fn row(
    id: i64,
    name: &'static str,
    own_name: &'static str,
    file_name: &'static str,
) -> Language {
    Language {
        id,
        name,
        own_name,
        file_name,
    }
}

/// The ids of several versions of one compiler all mean the one that is installed.
const LANGUAGES: [Language; 26] = [
    row(46, "Bash", "shell", "script.sh"),
    row(48, "C (GCC)", "c", "main.c"),
    row(49, "C (GCC)", "c", "main.c"),
    row(50, "C (GCC)", "c", "main.c"),
    row(51, "C# (Mono)", "csharp", "Main.cs"),
    row(52, "C++ (GCC)", "cpp", "main.cpp"),
    row(53, "C++ (GCC)", "cpp", "main.cpp"),
    row(54, "C++ (GCC)", "cpp", "main.cpp"),
    row(EXECUTABLE, "Executable", "shell", "a.out"),
    row(60, "Go", "go", "main.go"),
    row(61, "Haskell (GHC)", "haskell", "main.hs"),
    row(62, "Java (OpenJDK)", "java", "Main.java"),
    row(63, "JavaScript (Node.js)", "javascript", "script.js"),
    row(78, "Kotlin", "kotlin", "Main.kt"),
    row(64, "Lua", "lua", "script.lua"),
    row(MULTI_FILE, "Multi-file program", "shell", ""),
    row(65, "OCaml", "ocaml", "main.ml"),
    row(67, "Pascal (FPC)", "pascal", "main.pas"),
    row(85, "Perl", "perl", "script.pl"),
    row(68, "PHP", "php", "script.php"),
    row(TEXT, "Plain Text", "shell", "text.txt"),
    row(70, "Python (2)", "python2", "script.py"),
    row(71, "Python (3)", "python", "script.py"),
    row(72, "Ruby", "ruby", "script.rb"),
    row(73, "Rust", "rust", "main.rs"),
    row(74, "TypeScript", "typescript", "script.ts"),
];

/// Returns the languages that this machine has, by name.
pub fn installed(service: &Service) -> impl Iterator<Item = &'static Language> {
    LANGUAGES
        .iter()
        .filter(|it| service.installed(it.own_name).is_some())
}

/// Returns the language with this id, if this machine has it.
pub fn find(service: &Service, id: i64) -> Option<&'static Language> {
    LANGUAGES
        .iter()
        .find(|it| it.id == id)
        .filter(|it| service.installed(it.own_name).is_some())
}

/// Returns the id and the name of a language.
pub fn summary(id: &Value) -> Value {
    json!({"id": id, "name": LANGUAGES.iter().find(|it| *id == it.id).map(|it| it.name)})
}

impl Language {
    pub fn code(&self) -> Code {
        match self.id {
            TEXT => Code::Text,
            EXECUTABLE => Code::Executable,
            MULTI_FILE => Code::Scripts,
            _ => Code::Source {
                language: self.own_name.into(),
                file_name: self.file_name.into(),
            },
        }
    }

    pub fn is_compiled(&self, service: &Service) -> bool {
        service
            .installed(self.own_name)
            .is_some_and(|it| !it.is_script())
    }

    pub fn details(&self, service: &Service) -> Value {
        let own = service
            .installed(self.own_name)
            .filter(|_| matches!(self.code(), Code::Source { .. }));
        json!({
            "id": self.id,
            "name": self.name,
            "is_archived": false,
            "source_file": Some(self.file_name).filter(|it| !it.is_empty()),
            "compile_cmd": own.as_ref().filter(|it| !it.is_script()).map(|it| it.compile_command(false).join(" ")),
            "run_cmd": own.map(|it| it.run_command(false).join(" ")),
        })
    }
}
