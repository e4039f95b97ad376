"""Draws the README's picture from a real run: python3 docs/draw_run.py JUDGE > docs/run.svg"""

import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path

COMMAND = ["run", "b.cpp"]
FILES = {
    "b.cpp": """#include <cstdio>
int main() {
    int count, sum = 0, number;
    scanf("%d", &count);
    while (count-- && scanf("%d", &number)) sum += number;
    printf("%d\\n", sum);
}
""",
    "b/sample-1.in": "3\n1 2 3\n",
    "b/sample-1.out": "6\n",
    "b/sample-2.in": "2\n2000000000 2000000000\n",
    "b/sample-2.out": "4000000000\n",
}

COLUMNS = 80
CELL, ROW, MARGIN = 8.4, 18, 14
# The picture has a background of its own, so it reads the same on a light and on a dark page.
BACKGROUND, BORDER, TEXT, DIM_TEXT = "#161b22", "#484f58", "#e6edf3", "#9ea7b3"
COLOURS = {31: "#ff7b72", 32: "#56d364", 33: "#e3b341"}
RESET, BOLD, DIM, UNDERLINE, REVERSE = 0, 1, 2, 4, 7


def record(judge: str) -> str:
    """Runs judge on a terminal, and returns what stays on the screen, with its colour codes."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in FILES.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(content)
        screen, terminal = pty.openpty()
        subprocess.run(["stty", "rows", "24", "cols", str(COLUMNS)], stdin=terminal, check=True)
        environment = {
            "PATH": os.environ["PATH"],
            "TERM": "xterm",
            "XDG_CACHE_HOME": f"{folder}/.cache",
            "XDG_CONFIG_HOME": f"{folder}/.config",
        }
        printed = b""
        with subprocess.Popen([judge, *COMMAND], cwd=folder, env=environment, stdout=terminal, stderr=terminal):
            os.close(terminal)
            try:
                while chunk := os.read(screen, 4096):
                    printed += chunk
            except OSError:
                pass  # Linux reports the end of a terminal's output as an error.
    # The progress bar ends by erasing its line.
    return printed.decode().rpartition("\x1b[2K")[2].replace("\r", "")


def draw_line(line: str, top: int) -> str:
    """Each piece gets its own place and width, so that columns line up in any font."""
    shapes, column = "", 0
    style: set[int] = set()
    # SVG would shorten a run of spaces, so such a run ends a piece.
    for code, text in re.findall(r"\x1b\[(\d+)m|((?:[^\x1b ]| (?! ))+| +)", line):
        if code:
            style = set() if int(code) == RESET else style | {int(code)}
            continue
        left = MARGIN + (column + len(text) - len(text.lstrip())) * CELL
        column += len(text)
        if not (text := text.strip()):
            continue
        width = f"{len(text) * CELL:.1f}"
        colour = next((COLOURS[it] for it in style if it in COLOURS), DIM_TEXT if DIM in style else TEXT)
        if REVERSE in style:
            shapes += f'<rect x="{left:.1f}" y="{top + 1}" width="{width}" height="{ROW - 1}" fill="{colour}"/>'
            colour = BACKGROUND
        look = ' font-weight="bold"' * (BOLD in style) + ' text-decoration="underline"' * (UNDERLINE in style)
        place = f'x="{left:.1f}" y="{top + 14}" textLength="{width}"'
        shapes += f'<text {place} fill="{colour}"{look}>{escape(text, quote=False)}</text>'
    return shapes


def draw(lines: list[str]) -> str:
    width, height = round(COLUMNS * CELL + 2 * MARGIN), len(lines) * ROW + 2 * MARGIN
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">\n'
        f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="6"'
        f' fill="{BACKGROUND}" stroke="{BORDER}"/>'
    )
    rows = [draw_line(line, MARGIN + row * ROW) for row, line in enumerate(lines) if line]
    return "\n".join([head, *rows, "</svg>"])


if __name__ == "__main__":
    executable = os.path.abspath(shutil.which(sys.argv[1]) or sys.exit(f"{sys.argv[1]} is not an executable"))
    prompt = f"\x1b[{DIM}m$\x1b[{RESET}m judge {' '.join(COMMAND)}"
    sys.stdout.buffer.write(f"{draw([prompt, *record(executable).splitlines()])}\n".encode())
