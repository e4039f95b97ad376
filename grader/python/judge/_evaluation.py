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
from ._service import command, environment, failure

Records = Union[str, "os.PathLike[str]", Mapping[Any, Any], Iterable[Mapping[str, Any]]]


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
    if isinstance(records, Mapping):
        pairs = records.items()
        records = ({"task_id": key, **(it if isinstance(it, Mapping) else {"solution": it})} for key, it in pairs)
    with spare.open("w", encoding="utf-8") as file:
        file.writelines(f"{json_of(row)}\n" for row in records)
    return str(spare)


def evaluate(problems: Records, samples: Records, *, k: int | Iterable[int] = ()) -> Evaluation:
    """Judges samples on a data set. Each of the two is a path, rows, or a dictionary of rows by id.

    By default, k is 1, 10 and 100, as far as there are samples. Bad data raises `JudgeError`, and
    judge's warnings become Python's.
    """
    k = k if isinstance(k, Iterable) else [k]
    with tempfile.TemporaryDirectory(prefix="judge-") as name:
        folder = Path(name)
        out, summary = folder / "out.jsonl", folder / "report.json"
        files = file_of(problems, folder / "problems"), file_of(samples, folder / "samples")
        arguments = command("eval", *files, *(f"-k={it}" for it in k), f"--out={out}", f"--json={summary}")
        ended = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, env=environment(), check=False)
        if not (summary.exists() and out.exists()):
            raise failure(ended.stderr.replace(os.fsencode(f"{name}/"), b""), ended.returncode)
        report = json.loads(summary.read_bytes())
        with out.open("rb") as lines:
            results = [result_of(json.loads(line)) for line in lines]
    if not isinstance(samples, (str, os.PathLike)):
        report["evaluation"]["samples_file"] = ""
    for warning in report.get("warnings", []):
        warnings.warn(warning, stacklevel=2)
    return Evaluation({int(k): score for k, score in report["pass_at_k"].items()}, results, report)
