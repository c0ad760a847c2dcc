"""Timing for the scripts that compare with PyTorch."""

import statistics
import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found]

WARM_UPS = 2
REPEATS = 15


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
