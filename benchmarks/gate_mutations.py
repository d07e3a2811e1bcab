"""Loosen one timeout or sleep at a time in real test suites, and count the gate's verdicts.

    python benchmarks/gate_mutations.py PROJECT_FOLDER ... [--sites N]

Each edit multiplies one number by 50. The sites are found by plain syntax, with no help from waitfloor, and are drawn
with a fixed seed. Nothing on disk changes. Every verdict other than KILL is printed, to be read.
"""

import argparse
import ast
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from flake8_waitfloor.gate.judge import judge_patch
from flake8_waitfloor.source.patches import Patch, Snapshot
from flake8_waitfloor.source.project import Project

WAITS = ("sleep", "wait", "join", "result", "wait_for", "timeout", "fail_after", "settimeout")


def sites(project: Project) -> Iterator[tuple[str, ast.Constant]]:
    for path in filter(project.is_test_file, project.python_files()):
        for call in ast.walk(ast.parse(project.tree.read(path) or b"")):
            if isinstance(call, ast.Call):
                given = [keyword.value for keyword in call.keywords if "timeout" in (keyword.arg or "")]
                given += call.args[-1:] if ast.unparse(call.func).rpartition(".")[2] in WAITS else []
                numbers = (each for each in given if isinstance(each, ast.Constant))
                yield from ((path, each) for each in numbers if type(each.value) in (int, float) and each.value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--sites", type=int, default=10, help="how many to draw from each project")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    for root in arguments.projects:
        project = Project.on_disk(root)
        found = list(sites(project))
        for path, number in random.Random(arguments.seed).sample(found, min(arguments.sites, len(found))):
            lines = (project.tree.read(path) or b"").split(b"\n")
            line = lines[number.lineno - 1]
            lines[number.lineno - 1] = line[: number.col_offset] + b"50 * " + line[number.col_offset :]
            after = Snapshot(project.tree, {path: b"\n".join(lines)})
            judgement = judge_patch(Patch(project.tree, after, {path: path}))
            verdicts[judgement.verdict] += 1
            if judgement.verdict != "KILL":
                reason = next((finding.message for finding in judgement.findings), "")
                print(
                    f"{judgement.verdict} {root.name}/{path}:{number.lineno} {line.decode().strip()}  {reason}",
                    flush=True,
                )
    print(dict(verdicts))


if __name__ == "__main__":
    main()
