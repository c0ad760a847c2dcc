"""usage: check_refusals.py MARK COMPILER [OPTION...]

Compiles each mistake in mistakes.cu that has a "// MARK:" comment, and fails unless the compiler's first error holds
that comment's words.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def first_error(command):
    printed = subprocess.run(command, capture_output=True, text=True).stderr
    return next((line for line in printed.splitlines() if re.search(r"\berror\b:", line)), "no error")


def main(mark, *compiler):
    mistakes = re.findall(rf"MISTAKE == (\d+)\n.*// {mark}: (.*)", Path("mistakes.cu").read_text())
    with tempfile.TemporaryDirectory() as folder:
        options = ["-ptx", "-o", f"{folder}/out"]
        if mark != "nvcc":
            subprocess.run([*compiler, "-x", "c++-header", "mistakes.hpp", "-o", f"{folder}/all.hpp.gch"], check=True)
            Path(folder, "all.hpp").touch()
            options = ["-include", f"{folder}/all.hpp", "-fsyntax-only", "-x", "c++"]
        errors = [first_error([*compiler, *options, f"-DMISTAKE={n}", "mistakes.cu"]) for n, _ in mistakes]
    wrong = [
        f"mistake {n} gave: {error}" for (n, words), error in zip(mistakes, errors, strict=True) if words not in error
    ]
    if wrong or not mistakes:
        sys.exit("\n".join(wrong) or "no mistake has that mark")
    print(*errors, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
