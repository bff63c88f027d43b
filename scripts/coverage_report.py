"""Turns gcov's JSON on standard input into a table. Usage: coverage_report.py SOURCE_FOLDER"""

import json
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

# For each line that has code, whether it ran.
Lines = dict[int, bool]


def read(source: Path) -> dict[Path, Lines]:
    """A header's line has run if it ran in any file that includes it."""
    files: dict[Path, Lines] = defaultdict(lambda: defaultdict(bool))
    for document in sys.stdin:
        for file in json.loads(document)["files"]:
            path = Path(file["file"]).resolve()
            if path.is_relative_to(source):
                for line in file["lines"]:
                    files[path.relative_to(source)][line["line_number"]] |= line["count"] > 0
    return files


def unrun(lines: Lines) -> str:
    runs = [list(run) for ran, run in groupby(sorted(lines), lines.get) if not ran]
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)


def row(name: object, ran: list[bool]) -> str:
    return f"{name!s:<32}{sum(ran):>5} of {len(ran):<5}{sum(ran) / len(ran):>7.1%}"


def main() -> None:
    parts: dict[str, list[bool]] = defaultdict(list)
    for path, lines in sorted(read(Path(sys.argv[1]).resolve()).items()):
        print(row(path, list(lines.values())), unrun(lines), sep="  ")
        parts[path.parts[0] if path.parts[0] in ("engine", "formats") else "core"] += lines.values()
    print()
    for name, ran in parts.items():
        print(row(name, ran))


main()
