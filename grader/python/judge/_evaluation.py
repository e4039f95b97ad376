"""Runs `judge eval` on rows that are in memory, such as those that `datasets` reads from Parquet."""

from __future__ import annotations

import dataclasses
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Union

from ._running import Result, json_of, result_of
from ._service import command, failure

Records = Union[str, "os.PathLike[str]", Iterable[Mapping[str, Any]]]


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """What `judge eval` has found."""

    #: The score for each k, from 0 to 1.
    pass_at_k: dict[int, float]
    #: The result of each sample, in order.
    results: list[Result] = dataclasses.field(repr=False)
    #: All that `--json` writes, with the intervals, the splits and the warnings.
    report: dict[str, Any] = dataclasses.field(repr=False)


def file_of(records: Records, spare: Path) -> str:
    if isinstance(records, (str, os.PathLike)):
        return os.path.abspath(records)
    with spare.open("w", encoding="utf-8") as file:
        file.writelines(f"{json_of(row)}\n" for row in records)
    return str(spare)


def evaluate(problems: Records, samples: Records, *, k: Iterable[int] = ()) -> Evaluation:
    """Judges samples on a data set. Each of the two is a path, or rows. Bad data raises `JudgeError`.

    By default, k is 1, 10 and 100, as far as there are samples. judge's warnings become Python's.
    """
    with tempfile.TemporaryDirectory(prefix="judge-") as name:
        folder = Path(name)
        out, summary = folder / "out.jsonl", folder / "report.json"
        files = file_of(problems, folder / "problems"), file_of(samples, folder / "samples")
        arguments = command("eval", *files, *(f"-k={it}" for it in k), f"--out={out}", f"--json={summary}")
        ended = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if not (summary.exists() and out.exists()):
            raise failure(ended.stderr.replace(os.fsencode(f"{name}/"), b""), ended.returncode)
        report = json.loads(summary.read_bytes())
        with out.open("rb") as lines:
            results = [result_of(json.loads(line)) for line in lines]
    for warning in report.get("warnings", []):
        warnings.warn(warning, stacklevel=2)
    return Evaluation({int(k): score for k, score in report["pass_at_k"].items()}, results, report)
