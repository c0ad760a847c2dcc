"""usage: check_survey.py NVCC [OPTION...]

Compiles a spread of the survey's cells. Fails if a kernel uses local memory, or streams stored elements with no 16-byte
loads.
"""

import re
import sys
import tempfile
from pathlib import Path

from check_loads import WIDE_LOAD, compile_kernels, input_of, kind_of

SURVEY = Path(__file__).resolve().parents[2] / "benchmarks/survey"
sys.path.append(str(SURVEY))
from cells import Cell, source_of  # noqa: E402

SPREAD = """
transform struct28 none odd_address whole
transform zip5 none pitched whole
compact struct12 none teed whole
argmax float32 none filtered whole
argmax float32 none dense short_segments
find_if struct3 none dense whole
reduce struct64 maximum dense whole
reduce int16 own28 dense short_rows
scan bfloat16 sum dense columns
scan float64 own12 filtered whole
reduce_then bfloat16 sum dense long_rows
reduce_then float32 own12 dense short_segments
reduce_by_index struct28 sum dense whole
reduce_by_key float32 own12 dense short_segments
run_length_encode int16 none dense whole
histogram int8 none dense whole
fanout float32 own12 filtered whole
per_bin float32 sum dense whole
per_window float32 sum dense whole
"""
# These read a word or an element to a lane, by design.
BY_WORDS = {"transpose_lines", "reduce_cols", "merge_bins"}
ELEMENTS = re.compile(r"memory_view<[\w:]+<(survey::record|float|double|short|signed char|__nv_bfloat16)")


def main(*nvcc):
    cells = [Cell(*line.split()) for line in SPREAD.strip().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "spread.cu"
        source.write_text(source_of(cells))
        kernels = compile_kernels(source, [*nvcc, f"-I{SURVEY}"])

    faults = [f"{kernel.stack} bytes of local memory in {kernel.name}" for kernel in kernels if kernel.stack]
    streaming = [k for k in kernels if kind_of(k.name) not in BY_WORDS and ELEMENTS.search(input_of(k.name))]
    faults += [f"no 16-byte loads in {kernel.name}" for kernel in streaming if not WIDE_LOAD.search(kernel.ptx)]
    if len(streaming) < len(cells):
        faults.append(f"only {len(streaming)} kernels were seen to read the elements of {len(cells)} cells")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(kernels)} kernels are as they should be")


if __name__ == "__main__":
    main(*sys.argv[1:])
