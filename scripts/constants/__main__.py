"""Writes every generated source file: `python3 scripts/constants [--check]`.

Each module gen_*.py here has `files() -> dict[str, str]`, from a path to its text.
"""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def formatted(path: Path, text: str) -> str:
    if path.suffix not in (".c", ".h"):
        return text
    command = ["clang-format-19", f"--assume-filename={path}"]
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a file is out of date")
    check = parser.parse_args().check
    stale = False
    for module in sorted(HERE.glob("gen_*.py")):
        for name, raw in importlib.import_module(module.stem).files().items():
            path = ROOT / name
            text = formatted(path, raw)
            if path.exists() and path.read_text() == text:
                continue
            stale = True
            print(f"{name} is out of date" if check else f"writing {name}")
            if not check:
                path.write_text(text)
    return int(check and stale)


sys.exit(main())
