"""usage: check_parts.py NVCC [OPTION...]

Fails unless <sluice/pipeline.hpp> reads no header of Thrust or CUB, each call in parts.cu that needs one gives one
error that names a header, and adding those headers is enough.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def main(*nvcc):
    read = subprocess.run([*nvcc, "-M", "parts.cu"], check=True, capture_output=True, text=True).stdout
    if foreign := re.findall(r"\S*/(?:thrust|cub)/\S*", read):
        sys.exit(f"<sluice/pipeline.hpp> reads {foreign[0]}")

    needed = re.findall(r"// needs (<.*>)", Path("parts.cu").read_text())
    with tempfile.TemporaryDirectory() as folder:
        command = [*nvcc, "-ptx", "-Ofc=max", "-o", f"{folder}/out", f"-I{folder}", "parts.cu"]
        printed = subprocess.run([*command, "-DALONE"], capture_output=True, text=True).stderr
        errors = [line for line in printed.splitlines() if "error:" in line]
        if [re.findall(r"<sluice/.*?>", error)[:1] for error in errors] != [[header] for header in needed]:
            sys.exit("\n".join([f"expected one error for each of {needed}:", *errors]))

        Path(folder, "added.hpp").write_text("".join(f"#include {header}\n" for header in needed))
        subprocess.run([*command, "-DADDED_HEADERS=<added.hpp>"], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
