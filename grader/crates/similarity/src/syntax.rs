//! What the lexer needs to know of each language.

/// The comments, strings and reserved words of a language. Each list is parted by spaces.
pub struct Syntax {
    /// The families of languages that have this syntax.
    families: &'static str,
    /// What starts a comment that ends with its line.
    pub line_comments: &'static [&'static str],
    /// What opens and what closes any other comment.
    pub block_comments: &'static [(&'static str, &'static str)],
    /// Whether such a comment may hold another.
    pub nests_comments: bool,
    /// What opens and what closes a string that may span lines, and whether `\` escapes in it.
    pub long_strings: &'static [(&'static str, &'static str, bool)],
    /// Whether a long string that starts a line is a comment.
    pub has_docstrings: bool,
    /// Whether `'` quotes only one character, and otherwise is a sign of its own.
    pub has_characters: bool,
    /// Whether `\` escapes in a string of one line.
    pub has_escapes: bool,
    /// Whether letter case makes no difference to a word.
    pub ignores_case: bool,
    /// The words that start an import, which says nothing of who wrote the program.
    pub imports: &'static str,
    /// The words that can be added or dropped with little effect.
    pub ignored: &'static str,
    /// The other reserved words.
    pub keywords: &'static str,
}

impl Syntax {
    /// Returns the syntax of a family of languages, if it is a built-in one.
    pub fn of(family: &str) -> Option<&'static Self> {
        let is_its = |syntax: &&Self| syntax.families.split(' ').any(|name| name == family);
        BUILT_IN.iter().find(is_its)
    }
}

/// The syntax that is assumed for a language that judge.toml adds.
pub const PLAIN: Syntax = Syntax {
    families: "",
    line_comments: &[],
    block_comments: &[],
    nests_comments: false,
    long_strings: &[],
    has_docstrings: false,
    has_characters: true,
    has_escapes: true,
    ignores_case: false,
    imports: "",
    ignored: "",
    keywords: "break case class continue do else end for function if in let return then while",
};

const LIKE_C: Syntax = Syntax {
    line_comments: &["//"],
    block_comments: &[("/*", "*/")],
    ..PLAIN
};

const LIKE_SHELL: Syntax = Syntax {
    line_comments: &["#"],
    has_characters: false,
    ..PLAIN
};

const TRIPLE_QUOTES: &str = "\"\"\"";

const BUILT_IN: &[Syntax] = &[
    Syntax {
        families: "c cpp",
        long_strings: &[("R\"(", ")\"", false)],
        imports: "#include #pragma",
        ignored: "const constexpr inline register signed static std",
        keywords: "auto bool break case catch char class continue default delete do double else \
            enum false float for goto if int long namespace new nullptr operator private public \
            return short sizeof struct switch template this throw true try typedef typename union \
            unsigned using void while",
        ..LIKE_C
    },
    Syntax {
        families: "java",
        long_strings: &[(TRIPLE_QUOTES, TRIPLE_QUOTES, true)],
        imports: "import package",
        ignored: "final private protected public static",
        keywords: "abstract boolean break byte case catch char class continue default do double \
            else enum extends false finally float for if implements instanceof int interface long \
            new null return short super switch this throw throws true try void while",
        ..LIKE_C
    },
    Syntax {
        families: "csharp",
        long_strings: &[(TRIPLE_QUOTES, TRIPLE_QUOTES, false), ("@\"", "\"", false)],
        imports: "using",
        ignored: "const internal private protected public readonly sealed static",
        keywords: "as bool break byte case catch char class continue decimal default do double \
            else enum false finally float for foreach if in int interface is long namespace new \
            null out ref return string struct switch this throw true try var void while",
        ..LIKE_C
    },
    Syntax {
        families: "kotlin",
        nests_comments: true,
        long_strings: &[(TRIPLE_QUOTES, TRIPLE_QUOTES, false)],
        imports: "import package",
        ignored: "const internal private protected public",
        keywords: "as break catch class continue do else false finally for fun if in interface is \
            null object return super this throw true try val var when while",
        ..LIKE_C
    },
    Syntax {
        families: "rust",
        nests_comments: true,
        long_strings: &[
            ("r#\"", "\"#", false),
            ("r\"", "\"", false),
            ("\"", "\"", true),
        ],
        imports: "use",
        ignored: "mut pub",
        keywords: "as break const continue dyn else enum false fn for if impl in let loop match \
            mod move ref return self static struct trait true type unsafe where while",
        ..LIKE_C
    },
    Syntax {
        families: "go",
        long_strings: &[("`", "`", false)],
        imports: "import package",
        keywords: "break case chan const continue default defer else false for func go goto if \
            interface map nil range return select struct switch true type var",
        ..LIKE_C
    },
    Syntax {
        families: "javascript typescript",
        long_strings: &[("`", "`", true)],
        has_characters: false,
        imports: "import",
        ignored: "const export let var",
        keywords: "async await break case catch class continue default delete do else extends \
            false finally for function if in instanceof new null of return switch this throw true \
            try typeof while yield",
        ..LIKE_C
    },
    Syntax {
        families: "php",
        line_comments: &["//", "#"],
        has_characters: false,
        imports: "use",
        ignored: "final private protected public static",
        keywords: "array as break case catch class continue default do echo else elseif false fn \
            for foreach function global if new null return switch throw true try while",
        ..LIKE_C
    },
    Syntax {
        families: "pascal",
        block_comments: &[("{", "}"), ("(*", "*)")],
        has_characters: false,
        has_escapes: false,
        ignores_case: true,
        imports: "program uses",
        ignored: "begin end",
        keywords: "and array case const div do downto else false for function if in mod nil not \
            of or procedure record repeat set then to true type until var while with xor",
        ..LIKE_C
    },
    Syntax {
        families: "python",
        long_strings: &[(TRIPLE_QUOTES, TRIPLE_QUOTES, true), ("'''", "'''", true)],
        has_docstrings: true,
        imports: "from import",
        ignored: "pass",
        keywords: "False None True and as assert async await break class continue def del elif \
            else except finally for global if in is lambda nonlocal not or raise return try while \
            with yield",
        ..LIKE_SHELL
    },
    Syntax {
        families: "ruby",
        block_comments: &[("\n=begin", "\n=end")],
        imports: "require require_relative",
        ignored: "do end then",
        keywords: "and begin break case class def else elsif ensure false for if in module next \
            nil not or rescue return self true unless until when while yield",
        ..LIKE_SHELL
    },
    Syntax {
        families: "perl",
        block_comments: &[("\n=pod", "\n=cut"), ("\n=head", "\n=cut")],
        imports: "use",
        ignored: "my our",
        keywords: "and cmp do else elsif eq for foreach if last ne next not or return sub unless \
            until while",
        ..LIKE_SHELL
    },
    Syntax {
        families: "shell",
        ignored: "function local",
        keywords: "case do done elif else esac fi for if in then until while",
        ..LIKE_SHELL
    },
    Syntax {
        families: "lua",
        line_comments: &["--"],
        block_comments: &[("--[[", "]]")],
        long_strings: &[("[[", "]]", false)],
        has_characters: false,
        ignored: "local",
        keywords: "and break do else elseif end false for function goto if in nil not or repeat \
            return then true until while",
        ..PLAIN
    },
    Syntax {
        families: "haskell",
        line_comments: &["--"],
        block_comments: &[("{-", "-}")],
        nests_comments: true,
        imports: "import module",
        keywords: "case class data deriving do else if in instance let newtype of then type where",
        ..PLAIN
    },
    Syntax {
        families: "ocaml",
        block_comments: &[("(*", "*)")],
        nests_comments: true,
        long_strings: &[("\"", "\"", true), ("{|", "|}", false)],
        imports: "open",
        ignored: "begin end",
        keywords: "and as do done downto else exception false for fun function if in let match \
            mod module mutable of rec struct then to true try type when while with",
        ..PLAIN
    },
];
