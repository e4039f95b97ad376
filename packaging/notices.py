"""Prints the licences of the crates that an executable of judge holds.

Its arguments go to `cargo tree`, as in `--features cluster`.
"""

import json
import subprocess
import sys
from pathlib import Path

PREFIXES = ("LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE")
RULE = "=" * 80


def output(*command: str) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def main() -> None:
    options = ["--locked", "--package=judge", "--edges=normal,no-proc-macro", "--prefix=none"]
    tree = output("cargo", "tree", *options, *sys.argv[1:])
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    host = output("rustc", "--print=host-tuple").strip()
    options = ["--locked", "--format-version=1", "--all-features", f"--filter-platform={host}"]
    packages = json.loads(output("cargo", "metadata", *options))["packages"]

    lines = ["judge holds Rust's standard library (MIT OR Apache-2.0), SQLite (public domain), and these crates.", ""]
    users: dict[str, list[str]] = {}
    for package in packages:
        name = f"{package['name']} v{package['version']}"
        if not package["source"] or name not in linked:
            continue
        lines.append(f"{name}: {package['license']}")
        for file in sorted(Path(package["manifest_path"]).parent.iterdir()):
            if file.is_file() and file.name.upper().startswith(PREFIXES):
                users.setdefault(file.read_text("utf-8", "replace").strip(), []).append(name)
    for text, names in users.items():
        lines += ["", RULE, *names, RULE, "", text]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
