"""usage: check_docs.py snippets|tutorial COMPILER [OPTION...] [-- LINK OPTION...]

snippets  compiles every C++ block of the README and the docs. A block that starts with #include is a whole file. Any
          other is the body of a function, and may use the names that doc_names.hpp declares.
tutorial  builds the tutorial's blocks as one program, and fails unless it prints what the tutorial's text blocks say.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page, language):
    """Each block's text, after a line that makes the compiler name the page."""
    text = page.read_text()
    for found in re.finditer(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
        line = text.count("\n", 0, found.start(1)) + 1
        yield found[1], f'#line {line} "{page}"\n'


def tutorial():
    """Its first block is the top of a file, and the rest follow one another."""
    (top, _), *steps = blocks(TUTORIAL, "cpp")
    return top + "int main() {\n" + "".join(place + code for code, place in steps) + "}\n"


def snippets(with_mpi):
    files = [(tutorial(), "")]
    left_out = {TUTORIAL} if with_mpi else {TUTORIAL, ROOT / "docs/mpi.md"}
    for page in sorted({ROOT / "README.md", *ROOT.glob("docs/*.md")} - left_out):
        files += [
            (code, place) if code.startswith("#include") else (f"void snippet() {{\n{place}{code}}}\n", "")
            for code, place in blocks(page, "cpp")
        ]
    include = re.compile(r"^#include <.*>", re.M)
    headers = dict.fromkeys(header for code, _ in files for header in include.findall(code))
    bodies = [f"namespace n{i} {{\n{place}{include.sub('', code)}}}\n" for i, (code, place) in enumerate(files)]
    return "\n".join([f'#include "{HERE}/doc_names.hpp"', *headers, *bodies])


def main(what, *command):
    split = command.index("--") if "--" in command else len(command)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "docs.cu"), Path(folder, "docs")
        source.write_text(snippets("-DWITH_MPI" in command) if what == "snippets" else tutorial())
        subprocess.run([*command[:split], source, "-o", output, *command[split + 1 :]], check=True)
        if what == "tutorial":
            printed = subprocess.run([output], check=True, capture_output=True, text=True).stdout
            if printed != "".join(text for text, _ in blocks(TUTORIAL, "text")):
                sys.exit(f"the tutorial's program printed:\n{printed}")


if __name__ == "__main__":
    main(*sys.argv[1:])
