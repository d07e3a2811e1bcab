"""Judge the difference between consecutive releases of projects, and count the findings.

    python benchmarks/gate_releases.py FOLDER [PROJECT ...] [--show KILL|REVIEW]

FOLDER holds one folder for each project, and in it one unpacked source release for each version.
"""

import argparse
import itertools
import re
import time
from collections import Counter
from pathlib import Path

from flake8_waitfloor.gate.judge import judge_patch
from flake8_waitfloor.source.patches import Patch
from flake8_waitfloor.source.trees import DiskTree


def files(root: Path) -> set[str]:
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def version(release: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release.name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("projects", nargs="*")
    parser.add_argument("--show", choices=("KILL", "REVIEW"), action="append", default=[])
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    findings: Counter[str] = Counter()
    for project in arguments.projects or sorted(each.name for each in arguments.folder.iterdir()):
        for old, new in itertools.pairwise(sorted((arguments.folder / project).iterdir(), key=version)):
            started = time.process_time()
            patch = Patch.between(DiskTree(old), DiskTree(new), files(old) | files(new))
            judgement = judge_patch(patch)
            cost = f"{len(patch.changed)} files, {time.process_time() - started:.1f} s"
            print(f"{project} {old.name} to {new.name}: {judgement.verdict} ({cost})", flush=True)
            verdicts[judgement.verdict] += 1
            for found in judgement.findings:
                findings[f"{found.code} {found.verdict}"] += 1
                if found.verdict in arguments.show:
                    print(f"    {found.path}:{found.line} {found.code} {found.verdict} {found.message}")
    print(dict(verdicts), dict(sorted(findings.items())))


if __name__ == "__main__":
    main()
