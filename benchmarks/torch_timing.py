"""Calling and timing, for the scripts that compare with PyTorch."""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found]

WARM_UPS = 2
REPEATS = 15


def caller(library: ctypes.CDLL, name: str, *given: int | torch.Tensor) -> Callable[[], None]:
    function = library[name]
    function.restype = ctypes.c_bool
    arguments = [ctypes.c_size_t(each) if isinstance(each, int) else ctypes.c_void_p(each.data_ptr()) for each in given]

    def call() -> None:
        if not function(*arguments):
            sys.exit(1)

    return call


def median_microseconds(*contenders: Callable[[], object]) -> list[float]:
    """From the call until the host knows that the work is done. The contenders take turns."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(WARM_UPS + REPEATS):
        for run, samples in zip(contenders, times, strict=True):
            start = time.perf_counter()
            run()
            torch.cuda.synchronize()
            samples.append(1e6 * (time.perf_counter() - start))
    return [statistics.median(samples[WARM_UPS:]) for samples in times]
