"""usage: check_headers.py RELEASED_INCLUDE_FOLDER TODAYS_INCLUDE_FOLDER

Fails unless each released header that declares a public name is still there, and still brings in every other such
header that it did.
"""

import functools
import re
import sys
from pathlib import Path


def is_public(path):
    outside = re.sub(r"^namespace detail \{.*?^\} // namespace detail", "", path.read_text(), flags=re.M | re.S)
    declares = re.search(r"^namespace (SLUICE_NAMESPACE|sluice)(::(?!detail)\w+)? \{\s*[^}\s]", outside, re.M)
    return declares or path.parent.name == "sluice"


@functools.cache
def included(path):
    return re.findall(r"^#include <(sluice/.*)>", path.read_text(), re.M)


def reached(folder, name):
    found, waiting = set(), [name]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += included(folder / name)
    return found


def main(released, today):
    public = {path.relative_to(released).as_posix() for path in released.rglob("*.hpp") if is_public(path)}
    if gone := [name for name in public if not (today / name).exists()]:
        sys.exit(f"gone: {gone}")
    new_home = {
        "sluice/algorithms/matmul.hpp": "sluice/matmul/multiply.hpp",
        "sluice/core/matmul_options.hpp": "sluice/matmul/options.hpp",
        "sluice/views/matmul.hpp": "sluice/matmul/view.hpp",
    }
    faults = [
        f"{name} no longer offers {other}"
        for name in sorted(public)
        for other in sorted(reached(released, name) & public)
        if new_home.get(other, other) not in reached(today, name)
    ]
    if faults or not public:
        sys.exit("\n".join(faults) or "no public header was found")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
