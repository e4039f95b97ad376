//! The languages of low precedence with their real toolchains, and their files among other sources.

use crate::support::{Desk, SUM, column};

/// One program that does as its input says, and one that does not compile.
struct Sample {
    extension: &'static str,
    /// Prints `ok` after: 1 nothing, 2 a crash on the line marked `here`, 3 filling memory without
    /// end, 4 recursing deeply, 5 holding 154 MiB. It prints `no` for 6.
    source: &'static str,
    /// The name and the text of the module from which the source gets its `ok`.
    module: (&'static str, &'static str),
    /// Whether the program must be given as a folder, because its language imports no files.
    is_folder: bool,
    broken: &'static str,
    complaint: &'static str,
    /// How the message names the fault of input 2.
    cause: &'static str,
}

impl Sample {
    /// Checks each verdict, with sources that were saved on Windows under odd names.
    fn holds(&self) -> Desk {
        let desk = Desk::new();
        (1..=6).for_each(|n| desk.case(&format!("tests/{n}"), format!("{n}\n"), "ok\n"));
        let save = |name: &str, text: &str| {
            desk.write(name, format!("\u{feff}{text}\n").replace('\n', "\r\n"));
        };
        let file = format!("1 a.{}", self.extension);
        let broken = format!("b-2.{}", self.extension);
        save(&format!("sol/{file}"), self.source);
        save(&format!("sol/{}", self.module.0), self.module.1);
        save(&broken, self.broken);
        let program = format!("sol/{}", if self.is_folder { "" } else { &file });

        let run = desk
            .json(&format!("run tests '{program}' {broken} -t 20s -m 256M"))
            .exits(1)
            .gets("RE CE");
        let cases = run.cases();
        assert_eq!(
            column(&cases, "verdict"),
            ["AC", "RE", "MLE", "AC", "AC", "WA"],
            "{}",
            run.stdout
        );
        let message = cases[1]["message"].as_str().unwrap();
        assert!(message.contains(self.cause), "{message}");
        run.says(self.complaint);
        // A run-time's sizes follow the limit, and must suit a small one too.
        desk.json(&format!("run tests '{program}' --case 1 -t 20s -m 64M"))
            .gets("AC");

        let mut lines = self.source.lines();
        let number = 1 + lines.position(|line| line.contains(" here")).unwrap();
        let debug = desk.json(&format!("run tests '{program}' --debug --case 1 --case 2"));
        let cases = debug.says(&format!("at sol/{file}:{number}\n")).cases();
        assert_eq!(column(&cases, "verdict"), ["AC", "RE"]);
        desk
    }
}

#[test]
#[ignore = "needs Mono"]
fn csharp() {
    let source = r#"using System;
        using System.Collections.Generic;
        using System.Linq;
        class Program {
            static int Deep(int n) { return n == 0 ? 0 : Deep(n - 1) + 1; }
            static byte[] Filled(int size) { var all = new byte[size]; for (int i = 0; i < size; i += 512) all[i] = 1; return all; }
            static void Main() {
                int n = (int)System.Numerics.BigInteger.Parse(Console.ReadLine().Split().First());
                var held = new List<byte[]>();
                if (n == 2) Console.WriteLine((new int[1])[n]); // here
                while (n == 3) held.Add(Filled(100));
                if (n == 4 && Deep(1000000) != 1000000) return;
                if (n == 5) held.Add(Filled(154 << 20));
                if (n == 5) for (int i = 0; i < 3000; i++) Filled(100000);
                Console.WriteLine(n == 6 ? "no" : Helper.Word);
            }
        }"#;
    Sample {
        extension: "cs",
        source,
        module: (
            "Helper.cs",
            r#"static class Helper { public static string Word = "ok"; }"#,
        ),
        is_folder: true,
        broken: "class A { static void Main() { Nope(); } }",
        complaint: "error CS0103",
        cause: "IndexOutOfRangeException",
    }
    .holds();
}

#[test]
#[ignore = "needs Ruby"]
fn ruby() {
    let source = r#"require_relative "helper"
        def deep(n) n == 0 ? 0 : deep(n - 1) + 1 end
        n, held = gets.to_i, []
        puts held.fetch(n) if n == 2 # here
        held << "a" * (1 << 20) while n == 3
        exit 1 if n == 4 && deep(1_000_000) != 1_000_000
        held << "a" * (154 << 20) if n == 5
        puts n == 6 ? "no" : WORD"#;
    let desk = Sample {
        extension: "rb",
        source,
        module: ("helper.rb", r#"WORD = "ok""#),
        is_folder: false,
        broken: "puts(1 +",
        complaint: "syntax error",
        cause: "(IndexError)",
    }
    .holds();
    desk.judge("run tests 'sol/1 a.rb' --case 3 -t 20s -m 64M")
        .says("MLE")
        .never_says("recursion");
    // The usual `#!` line does not cost a program its stack or its modules.
    desk.write("sol/b.rb", format!("#!/usr/bin/env ruby\n{source}"));
    desk.json("run tests sol/b.rb --case 4 -t 20s").gets("AC");
}

#[test]
#[ignore = "needs PHP"]
fn php() {
    let source = r#"<?php
        require_once __DIR__ . "/helper.php";
        function deep($n) { return $n == 0 ? 0 : deep($n - 1) + 1; }
        $n = (int) fgets(STDIN);
        $held = [];
        if ($n == 1) echo $undefined;
        if ($n == 2) echo intdiv($n, 0); // here
        while ($n == 3) $held[] = str_repeat("a", 1 << 20);
        if ($n == 4 && deep(1000000) != 1000000) exit(1);
        if ($n == 5) $held[] = str_repeat("a", 154 << 20);
        echo $n == 6 ? "no" : WORD, "\n";"#;
    Sample {
        extension: "php",
        source,
        module: ("helper.php", r#"<?php const WORD = "ok";"#),
        is_folder: false,
        broken: "<?php echo 1 +;",
        complaint: "syntax error",
        cause: "Division by zero",
    }
    .holds();
}

#[test]
#[ignore = "needs TypeScript"]
fn typescript() {
    let source = r#"import * as fs from "fs";
        import { word } from "./helper";
        const deep = (n: number): number => (n == 0 ? 0 : deep(n - 1) + 1);
        const n: number = Number(fs.readFileSync(0, "utf8"));
        const held: number[][] = [];
        if (n == 2) console.log(held[n].length); // here
        while (n == 3) held.push(new Array(1 << 17).fill(1));
        if (n == 4 && deep(1000000) != 1000000) process.exit(1);
        if (n == 5) for (let i = 0; i < 154; i++) held.push(new Array(1 << 17).fill(1));
        console.log(n == 6 ? "no" : word);"#;
    let desk = Sample {
        extension: "ts",
        source,
        module: ("helper.ts", r#"export const word: string = "ok";"#),
        is_folder: false,
        broken: r#"const n: number = "one";"#,
        complaint: "error TS2322",
        cause: "TypeError",
    }
    .holds();
    desk.write(
        "own.ts",
        "declare const require: any; const name = 'ok'; require('fs').writeSync(1, name);",
    );
    desk.write(
        "lost.ts",
        "import { word } from './absent'; console.log(word);",
    );
    desk.json("run tests own.ts lost.ts --case 1").gets("AC CE");
}

#[test]
#[ignore = "needs Perl"]
fn perl() {
    let source = r#"use strict;
        use Helper;
        sub deep { my $n = shift; $n == 0 ? 0 : deep($n - 1) + 1 }
        my ($n, @held) = 0 + <STDIN>;
        print 1 / ($n - 2) if $n == 2; # here
        push @held, "a" x ($n << 20) while $n == 3;
        exit 1 if $n == 4 && deep(300000) != 300000;
        if ($n == 5) { push @held, $n x (1 << 20) for 1 .. 154 }
        print $n == 6 ? "no" : Helper::word(), "\n";"#;
    Sample {
        extension: "pl",
        source,
        module: ("Helper.pm", r#"package Helper; sub word { "ok" } 1;"#),
        is_folder: false,
        broken: "print(1 + ;",
        complaint: "syntax error",
        cause: "Illegal division by zero",
    }
    .holds();
}

#[test]
#[ignore = "needs Lua 5.4"]
fn lua() {
    let source = r#"local helper = require "helper"
        local function deep(n) return n == 0 and 0 or deep(n - 1) + 1 end
        local n, held = io.read("n"), {}
        if n == 2 then print(held[n].size) end -- here
        while n == 3 do held[#held + 1] = ("a"):rep(1024):rep(1024) end
        if n == 4 then assert(deep(150000) == 150000) end
        if n == 5 then for i = 1, 154 do held[i] = ("a"):rep(1024):rep(1024) end end
        print(n == 6 and "no" or helper.word)"#;
    Sample {
        extension: "lua",
        source,
        module: ("helper.lua", r#"return { word = "ok" }"#),
        is_folder: false,
        broken: "print(1 +",
        complaint: "unexpected symbol",
        cause: "attempt to index a nil value",
    }
    .holds();
}

#[test]
fn shell() {
    let source = r#"set -e
        source "$(dirname "$0")/helper.sh"
        deep() { if (($1 > 0)); then deep $(($1 - 1)); fi; }
        read -r n
        if ((n == 2)); then nope; fi # here
        if ((n == 3 || n == 5)); then printf -v block '%1048576s' ''; fi
        while ((n == 3 || (n == 5 && ${#held[@]} < 154))); do held+=("$block"); done
        if ((n == 4)); then deep 2000; fi
        if ((n == 6)); then echo no; else echo "$word"; fi"#;
    Sample {
        extension: "sh",
        source,
        module: ("helper.sh", "word=ok"),
        is_folder: false,
        broken: "if true; then",
        complaint: "syntax error",
        cause: "nope: command not found",
    }
    .holds();
}

/// The toolchains that `.ci/run` does not install. It skips this module by name.
mod heavy {
    use super::Sample;

    #[test]
    #[ignore = "needs Kotlin"]
    fn kotlin() {
        let source = r#"fun deep(n: Int): Int = if (n == 0) 0 else deep(n - 1) + 1
            var garbage = ByteArray(0)
            fun main() {
                val n = readln().trim().toInt()
                val held = ArrayList<ByteArray>()
                if (n == 2) println(IntArray(1)[n]) // here
                while (n == 3) held.add(ByteArray(1 shl 20))
                if (n == 4) check(deep(1000000) == 1000000)
                if (n == 5) held.add(ByteArray(154 shl 20) { 1 })
                if (n == 5) repeat(3000) { garbage = ByteArray(100000) }
                println(if (n == 6) "no" else word())
            }"#;
        let desk = Sample {
            extension: "kt",
            source,
            module: ("Helper.kt", r#"fun word() = "ok""#),
            is_folder: true,
            broken: "fun main() { nope() }",
            complaint: "unresolved reference",
            cause: "ArrayIndexOutOfBoundsException",
        }
        .holds();
        desk.write("none.kt", "fun mian() {}");
        desk.json("run tests none.kt")
            .gets("CE")
            .says("exactly one `fun main`");
    }

    #[test]
    #[ignore = "needs GHC"]
    fn haskell() {
        let source = r#"import Control.Monad
import qualified Data.ByteString as B
import qualified Data.Map as M
import Helper
deep :: Int -> Int
deep n = if n == 0 then 0 else deep (n - 1) + 1
main = do
  n <- readLn :: IO Int
  when (n == 2) $ error "too far" -- here
  when (n == 3) $ print (M.size (M.fromList (zip [n ..] [n ..])))
  when (n == 4) $ guard (deep 1000000 == 1000000)
  when (n == 5) $ do
    let held = B.replicate (154 * 2 ^ 20) (fromIntegral n)
    forM_ [1 .. 3000] $ \i -> guard (B.maximum (B.replicate (100000 + i) (B.index held i)) == 5)
  putStrLn (if n == 6 then "no" else word)"#;
        Sample {
            extension: "hs",
            source,
            module: (
                "Helper.hs",
                r#"module Helper where { word :: String; word = "ok" }"#,
            ),
            is_folder: false,
            broken: "main = nope",
            complaint: "not in scope",
            cause: "too far",
        }
        .holds();
    }

    #[test]
    #[ignore = "needs OCaml"]
    fn ocaml() {
        let source = r#"let rec deep n = if n = 0 then 0 else deep (n - 1) + 1
            let () =
              let n = Scanf.scanf " %d" (fun n -> n) in
              let held = ref [] in
              if n = 2 then print_int [| 1 |].(n); (* here *)
              while n = 3 do held := Bytes.make (1 lsl 20) 'a' :: !held done;
              if n = 4 then assert (deep 1000000 = 1000000);
              if n = 5 then held := [ Bytes.make (154 lsl 20) 'a' ];
              ignore (Str.regexp "a", Sys.opaque_identity !held);
              print_endline (if n = 6 then "no" else Helper.word)"#;
        let desk = Sample {
            extension: "ml",
            source,
            module: ("helper.ml", r#"let word = "ok""#),
            is_folder: false,
            broken: "let () = nope ()",
            complaint: "Unbound value",
            cause: "index out of bounds",
        }
        .holds();
        // Modules are linked in the order of their needs, and a neighbour is not linked for its name alone.
        desk.write(
            "more/list.ml",
            "module A = Array\nlet () = print_string (A.get [| First.word |] (List.length []))",
        );
        desk.write("more/first.ml", "let word = Second.word");
        desk.write("more/second.ml", r#"let word = "ok""#);
        desk.write("more/a.ml", "exit 1");
        desk.json("run tests more/list.ml --case 1").gets("AC");
    }

    #[test]
    #[ignore = "needs Python 2"]
    fn python2() {
        let source = r#"import sys
from helper import word
sys.setrecursionlimit(10 ** 9)
def deep(n): return deep(n - 1) + 1 if n else 0
n, held = int(raw_input()), []
if n == 2: print held[n] # here
while n == 3: held.append("a" * (n << 20))
if n == 4: assert deep(100000) == 100000
if n == 5: held.append(str(n) * (154 << 20))
print "no" if n == 6 else word"#;
        let desk = Sample {
            extension: "py2",
            source,
            module: ("helper.py", r#"word = "ok""#),
            is_folder: false,
            broken: r#"print "a" +"#,
            complaint: "SyntaxError",
            cause: "IndexError",
        }
        .holds();
        desk.write("old.py", "print 'ok'");
        desk.json("run tests old.py --case 1 --lang python2")
            .gets("AC");
        desk.write("bare.py2", "print 'ok' # é");
        desk.write("declared.py2", "# coding: utf-8\nprint 'ok' # é");
        desk.json("run tests bare.py2 declared.py2 --case 1")
            .gets("CE AC");
    }
}

const SHELL_SUM: &str = "read a b; echo $((a + b))\n";

#[test]
fn a_script_with_its_own_first_line_runs_by_that_line() {
    let desk = Desk::with_sums(1);
    desk.write("strict.sh", format!("#!/bin/sh -e\nfalse\n{SHELL_SUM}"));
    desk.write("data.sh", format!("#!/bin/bash\n{SHELL_SUM}exit\n)\0("));
    desk.write("other.rb", format!("#!/bin/sh\n{SHELL_SUM}"));
    desk.write("bare.sh", SHELL_SUM);
    desk.json("run sum strict.sh data.sh other.rb bare.sh")
        .gets("RE AC AC AC");
}

#[test]
fn scripts_do_not_change_the_language_of_a_folder() {
    let desk = Desk::with_sums(1);
    desk.c("sol/sol.c", SUM);
    desk.write("unknown/sol.unheard", "");
    for name in ["build.sh", "compile.sh", "run.sh"] {
        desk.script(&format!("sol/{name}"), "exit 1");
        desk.script(&format!("unknown/{name}"), "exit 1");
    }
    desk.write("sol/gen.pl", "die");
    desk.write("shell/sol.sh", SHELL_SUM);
    desk.json("run sum sol shell").gets("AC AC");
    desk.judge("run sum unknown")
        .exits(2)
        .says("holds no source");
}

#[test]
fn scripts_do_not_change_a_mark() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", SUM);
    for name in ["ann/run.sh", "ann/sum.sh", "ann/sum.pl", "bob/sum/build.sh"] {
        desk.script(&format!("class/{name}"), "exit 1");
    }
    desk.write("class/cat/sum.sh", SHELL_SUM);
    let results = desk.json("grade class sum").results();
    assert_eq!(column(&results, "person"), ["ann", "bob", "cat"]);
    assert_eq!(results[0]["verdict"], "AC");
    assert_eq!(results[1]["submission"], "missing");
    assert_eq!(results[2]["verdict"], "AC");
}

#[test]
fn a_table_that_defines_a_rarer_language_in_full_replaces_it() {
    let desk = Desk::with_sums(1);
    desk.write(
        "judge.toml",
        "[languages.lua]\nextensions = ['lua']\nrun = 'sh {main}'",
    );
    desk.write("a.lua", SHELL_SUM);
    desk.json("run sum a.lua").gets("AC");
}

/// Returns a desk with the Kattis package `p`, whose problem.yaml has these further lines.
fn kattis(yaml: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", format!("name: Sum\n{yaml}"));
    desk.write("p/.timelimit", "5");
    desk.write("p/data/secret/1.in", "1 2\n");
    desk.write("p/data/secret/1.ans", "3\n");
    desk
}

#[test]
fn a_kattis_package_keeps_its_reference_and_its_prolog() {
    let desk = kattis("");
    desk.write("judge.toml", "[languages.haskell]\ncompile = 'absent-ghc'\n[languages.own]\nextensions = ['own']\nrun = 'sh {main}'");
    desk.write("p/submissions/accepted/a.hs", "main = print 3");
    desk.write("p/submissions/accepted/b.pl", "main :- write(3).");
    desk.write("p/submissions/accepted/c/c.pl", "main :- write(3).");
    desk.write("p/submissions/accepted/d/d.own", SHELL_SUM);
    desk.script("p/submissions/accepted/d/build.sh", "exit 1");
    desk.write("p/submissions/accepted/e.own", SHELL_SUM);
    desk.json("check p --skip-missing")
        .exits(0)
        .gets("SKIP SKIP SKIP AC AC")
        .says("prolog");
    desk.json("run p").exits(0).gets("AC");
}

#[test]
fn a_kattis_package_tells_python_2_from_python_3() {
    let desk = kattis("problem_format_version: 2023-07-draft\nlanguages: [python3, bash]\n");
    let stand_in = "compile = 'true'\nrun = 'sh {main}'";
    desk.write("judge.toml", format!("[languages.python]\n{stand_in}\n[languages.pypy]\n{stand_in}\n[languages.python2]\n{stand_in}"));
    for name in ["a.py", "a.py2", "a.sh"] {
        desk.write(name, SHELL_SUM);
    }
    desk.json("run p a.py a.py2 a.sh")
        .gets("AC CE AC")
        .says("not python2");
    desk.json("run p a.py --lang python2").gets("CE");
}
