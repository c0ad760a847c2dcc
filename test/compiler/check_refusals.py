"""usage: check_refusals.py SOURCE ROUND COMPILER [OPTION...]

Compiles SOURCE with SLUICE_MAKE_MISTAKES set to ROUND, and fails unless the compiler's errors hold the words of
each "// error ROUND:" comment in it.
"""

import re
import subprocess
import sys
from pathlib import Path


def main(source, round_number, *compiler):
    expected = re.findall(rf"// error {round_number}: (.*)", Path(source).read_text())
    result = subprocess.run(
        [*compiler, f"-DSLUICE_MAKE_MISTAKES={round_number}", source], capture_output=True, text=True
    )
    errors = "\n".join(line for line in result.stderr.splitlines() if " error" in line)
    missing = [words for words in expected if words not in errors]
    if result.returncode == 0 or missing or not expected:
        sys.exit(f"no error says {missing}; the errors were:\n{errors}")
    print(f"{len(expected)} mistakes were refused")


if __name__ == "__main__":
    main(*sys.argv[1:])
