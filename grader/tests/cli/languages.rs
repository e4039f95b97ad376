//! Each built-in language with its real toolchain.

use crate::support::{Desk, column};

/// One program that does as its input says, and one that does not compile.
struct Sample {
    file: &'static str,
    /// Prints `ok` after: 1 nothing, 2 an index out of range on the line marked `here`, 3 filling memory without
    /// end, 4 recursing 100,000 deep, 5 holding 128 MiB, and making more garbage than that where it is collected.
    source: &'static str,
    broken: &'static str,
    complaint: &'static str,
    /// How `--debug` names the fault of input 2.
    cause: &'static str,
}

impl Sample {
    fn holds(&self) {
        self.holds_on(&Desk::new());
    }

    fn holds_on(&self, desk: &Desk) {
        (1..=5).for_each(|n| desk.case(&format!("tests/{n}"), format!("{n}\n"), "ok\n"));
        let (file, broken) = (self.file, format!("broken/{}", self.file));
        desk.write(file, self.source);
        desk.write(&broken, self.broken);

        let run = desk
            .json(&format!("run tests '{file}' '{broken}' -t 20s -m 256M"))
            .exits(1)
            .gets("RE CE");
        assert_eq!(
            column(&run.cases(), "verdict"),
            ["AC", "RE", "MLE", "AC", "AC"],
            "{}",
            run.stdout
        );
        run.says(self.complaint);
        // A run-time's sizes follow the limit, and must suit a small one too.
        desk.json(&format!("run tests '{file}' --case 1 -t 20s -m 128M"))
            .exits(0);

        let (index, line) = self
            .source
            .lines()
            .enumerate()
            .find(|(_, line)| line.contains("here"))
            .unwrap();
        let debug = desk.json(&format!("run tests '{file}' --debug --case 1 --case 2"));
        let cases = debug
            .says(&format!("at {file}:{}\n    {}", index + 1, line.trim()))
            .cases();
        assert_eq!(column(&cases, "verdict"), ["AC", "RE"]);
        assert!(
            column(&cases, "message")[1].contains(self.cause),
            "{}",
            cases[1]
        );
    }
}

#[test]
fn c() {
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int deep(int n) { volatile char pad[64] = {1}; return n ? deep(n - 1) + pad[0] : 0; }
        char *volatile held, few[2];
        int main(void) {
            int n; scanf("%d", &n);
            if (n == 2) return few[n] | 1; // here
            while (n == 3) memset(held = malloc(1 << 20), 1, 1 << 20);
            if (n == 4 && deep(100000) != 100000) return 1;
            if (n == 5) memset(held = malloc(128 << 20), 1, 128 << 20);
            puts("ok");
        }"#;
    Sample {
        file: "my sol.c",
        source,
        broken: "int main() { return nope; }",
        complaint: "undeclared",
        cause: "index 2 out of bounds",
    }
    .holds();
}

#[test]
#[ignore = "needs g++"]
fn cpp() {
    let source = r#"#include <cstdio>
        #include <vector>
        int deep(int n) { volatile char pad[64] = {1}; return n ? deep(n - 1) + pad[0] : 0; }
        std::vector<char> held;
        int main() {
            int n; scanf("%d", &n);
            if (n == 2) return held[n]; // here
            while (n == 3) held.resize(held.size() * 2 + 1, 1);
            if (n == 4 && deep(100000) != 100000) return 1;
            if (n == 5) held.assign(128 << 20, 1);
            puts("ok");
        }"#;
    Sample {
        file: "a.cpp",
        source,
        broken: "int main() { nope(); }",
        complaint: "not declared",
        cause: "Assertion",
    }
    .holds();
}

#[test]
fn rust() {
    let source = r#"use std::hint::black_box;
        static mut HELD: Vec<Vec<u8>> = Vec::new();
        fn deep(n: u32) -> u32 { if n == 0 { 0 } else { black_box(deep(black_box([n; 16])[0] - 1)) + 1 } }
        fn main() {
            let n: usize = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
            if n == 2 { println!("{}", vec![1][n]); } // here
            while n == 3 { unsafe { HELD.push(black_box(vec![1; 1 << 20])) } }
            if n == 4 { assert_eq!(deep(100_000), 100_000); }
            if n == 5 { black_box(vec![1u8; 128 << 20]); }
            println!("ok");
        }"#;
    Sample {
        file: "a-1.rs",
        source,
        broken: "fn main() { nope() }",
        complaint: "cannot find",
        cause: "out of bounds",
    }
    .holds();
}

#[test]
#[ignore = "needs Free Pascal"]
fn pascal() {
    let source = "var n: longint; held: pchar; few: array of longint;
        function deep(n: longint): longint; begin if n = 0 then deep := 0 else deep := deep(n - 1) + 1 end;
        begin
            read(n);
            if n = 2 then writeln(few[n]); { here }
            while n = 3 do begin getmem(held, 1 shl 20); fillchar(held^, 1 shl 20, 1) end;
            if (n = 4) and (deep(1000000) <> 1000000) then halt(1);
            if n = 5 then begin getmem(held, 128 shl 20); fillchar(held^, 128 shl 20, 1) end;
            writeln('ok')
        end.";
    Sample {
        file: "a.pas",
        source,
        broken: "begin nope end.",
        complaint: "Identifier not found",
        cause: "out of range",
    }
    .holds();
}

const PYTHON: Sample = Sample {
    file: "a.py",
    source: "import sys
sys.setrecursionlimit(200000)
def deep(n): return deep(n - 1) + 1 if n else 0
n, held = int(input()), []
if n == 2: print(held[n])  # here
while n == 3: held.append(bytearray(b'x') * (1 << 20))
if n == 4: assert deep(100000) == 100000
if n == 5: held = [b'x' * ((1 << 20) + i) for i in range(128)]
print('ok')
",
    broken: "print((1)\n",
    complaint: "SyntaxError",
    cause: "IndexError",
};

#[test]
#[ignore = "needs Free Pascal"]
fn pascal_has_its_whole_stack_under_debug() {
    let desk = Desk::with_sums(1);
    let deep = "function deep(n: longint): longint; begin if n = 0 then deep := 2 else deep := deep(n - 1) end;";
    desk.write("a.pas", format!("{deep} begin writeln(deep(1000000)) end."));
    desk.json("run sum a.pas --debug").gets("AC");
}

#[test]
#[ignore = "needs a JDK"]
fn java_collects_garbage_without_full_collections_and_fits_a_large_array() {
    let desk = Desk::with_sums(1);
    let source = r#"import java.lang.management.*;
class A {
    static Object[] recent = new Object[64];
    public static void main(String[] args) {
        int n = new java.util.Scanner(System.in).nextInt();
        for (int i = 0; i < 4000000; i++) recent[i & 63] = new long[30];
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            if (collector.getName().equals("MarkSweepCompact") && collector.getCollectionCount() > 2) return;
        recent[0] = new byte[180 << 20];
        System.out.println(2 * n);
    }
}"#;
    desk.write("A.java", source);
    for limit in ["256M", "2G"] {
        desk.json(&format!("run sum A.java -t 20s -m {limit}"))
            .gets("AC");
    }
}

#[test]
#[ignore = "needs Python 3.11 or later"]
fn python() {
    PYTHON.holds();
}

#[test]
#[ignore = "needs PyPy"]
fn pypy() {
    let desk = Desk::new();
    desk.write("judge.toml", "[languages.pypy]\nextensions = ['py']\n");
    PYTHON.holds_on(&desk);
    desk.write("which.py", "import __pypy__\nprint('ok')\n");
    desk.json("run tests which.py --case 1 -t 20s").exits(0);
}

#[test]
#[ignore = "needs a JDK"]
fn java_with_a_class_unlike_its_file() {
    let source = r#"import java.util.*;
        public class Solution {
            static int deep(int n) { return n == 0 ? 0 : deep(n - 1) + 1; }
            public static void main(String[] args) {
                int n = new Scanner(System.in).nextInt();
                List<byte[]> held = new ArrayList<>();
                if (n == 2) System.out.println(args[n]); // here
                while (n == 3) held.add(new byte[1 << 20]);
                if (n == 4 && deep(100000) != 100000) return;
                byte[][] kept = new byte[1 << 17][];
                for (int i = 0; n == 5 && i < 1 << 19; i++) kept[i % kept.length] = new byte[1000];
                System.out.println("ok");
            }
        }"#;
    let (broken, cause) = ("class A { Nope n; }", "ArrayIndexOutOfBounds");
    Sample {
        file: "1a.java",
        source,
        broken,
        complaint: "cannot find symbol",
        cause,
    }
    .holds();
}

#[test]
#[ignore = "needs Node.js"]
fn javascript() {
    let source = "const n = Number(require('fs').readFileSync('/dev/stdin', 'utf8')), held = [];
        const deep = n => n ? deep(n - 1) + 1 : 0;
        if (n == 2) console.log(held[n].length); // here
        while (n == 3) held.push(new Array(1 << 17).fill(0.5));
        if (n == 4 && deep(100000) != 100000) process.exit(1);
        for (let i = 0; n == 5 && i < 1 << 19; i++) held[i % (1 << 17)] = new Array(120).fill(0.5);
        console.log('ok');";
    Sample {
        file: "a.js",
        source,
        broken: "let = = 1",
        complaint: "SyntaxError",
        cause: "TypeError",
    }
    .holds();
}

#[test]
#[ignore = "needs Node.js"]
fn javascript_may_fill_most_of_the_memory_limit() {
    let desk = Desk::with_sums(1);
    let source = "let list = null;
        for (let i = 0; i < 180 << 14; i++) list = { a: i, b: i, c: i, d: i, next: list };
        console.log(list.next ? 2 : 0);";
    desk.write("a.js", source);
    desk.json("run sum a.js -t 20s -m 256M").gets("AC");
}

#[test]
#[ignore = "needs Go"]
fn go() {
    let source = r#"package main
        import ("bytes"; "fmt")
        var held [][]byte
        func deep(n int) int { if n == 0 { return 0 }; return deep(n-1) + 1 }
        func main() {
            var n int
            fmt.Scan(&n)
            if n == 2 { fmt.Println(held[n]) } // here
            for n == 3 { held = append(held, bytes.Repeat([]byte{1}, 1<<20)) }
            held = make([][]byte, 128)
            for i := 0; n == 5 && i < 512; i++ { held[i%128] = bytes.Repeat([]byte{1}, 1<<20) }
            if n == 4 && deep(100000) != 100000 { return }
            fmt.Println("ok")
        }"#;
    let broken = "package main\nfunc main() { nope() }";
    Sample {
        file: "a.go",
        source,
        broken,
        complaint: "undefined: nope",
        cause: "index out of range",
    }
    .holds();
}
