"""Has judge grade one submission, and writes the results.json that Gradescope reads.

A solution could copy a secret input into anything that it prints, so a secret case gives only its verdict.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def grade(root: Path, work: Path) -> Json:
    """Returns judge's report. The submission is laid out as Gradescope exports it, so that any file name will do."""
    shutil.copytree(root / "submission", work / "class" / "submission", symlinks=True)
    (work / "class" / "submission_metadata.yml").write_text("submission: {}\n")
    problems = sorted(str(path) for path in (root / "source" / "problems").iterdir())
    judge = str(root / "source" / "judge")
    command = [judge, "grade", "class", *problems, "--json", "report.json"]
    environment = {**os.environ, "XDG_CACHE_HOME": str(work / "cache")}
    doctor = subprocess.run([judge, "doctor"], env=environment, capture_output=True, check=True)
    if doctor.stdout.startswith(b"sandbox: none"):
        print("warning: this container allows no sandbox, so the submission could read the tests")
        command += ["--sandbox", "none"]
    subprocess.run(command, cwd=work, env=environment, check=True)
    report: Json = json.loads((work / "report.json").read_text())
    return report


def sample_test(problem: str, case: Json) -> Json:
    lines = [f"{case['verdict']} {case['message']}"]
    for part, excerpt in case.get("detail", {}).items():
        if part in ("input", "output", "answer", "stderr") and excerpt["lines"]:
            lines += [f"{part}:", *excerpt["lines"]]
    status = "passed" if case["verdict"] == "AC" else "failed"
    return {"name": f"{problem}: {case['name']}", "status": status, "output": "\n".join(lines)}


def tests_of(result: Json) -> list[Json]:
    """Returns the points of one problem with the verdicts of its secret cases, and then each sample."""
    problem = result["problem"]
    counts = Counter(case["verdict"] for case in result["cases"] if not case["sample"])
    lines = [result["message"]] if not result["cases"] else []
    lines += [f"{group['name']}: {group['score']:.4g} of {group['max_score']:.4g} points" for group in result["groups"]]
    lines += [f"{verdict} on {count} of the secret cases" for verdict, count in sorted(counts.items())]
    points = {"score": round(result["score"], 2), "max_score": result["max_score"]}
    samples = [sample_test(problem, case) for case in result["cases"] if case["sample"]]
    return [{"name": problem, **points, "output": "\n".join(lines)}, *samples]


def main() -> None:
    root = Path(sys.argv[1])
    # If judge cannot decide, this fails and writes nothing, so that Gradescope gives no mark.
    with tempfile.TemporaryDirectory() as work:
        results = grade(root, Path(work))["results"]
    summary = {
        "score": round(sum(round(result["score"], 2) for result in results), 2),
        "tests": [{**test, "output_format": "text"} for result in results for test in tests_of(result)],
        "stdout_visibility": "hidden",
    }
    (root / "results" / "results.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main()
