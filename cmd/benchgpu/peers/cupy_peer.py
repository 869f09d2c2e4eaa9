"""The launches of native.cu, as a CuPy notebook would issue them. Prints a "name value" line, which is a median."""

import statistics
import time
from pathlib import Path

import cupy  # type: ignore[import-not-found]
import numpy  # type: ignore[import-not-found,unused-ignore]

# C linkage keeps the kernels' names as they are written.
SOURCE = 'extern "C" {\n' + Path(__file__).with_name("kernels.cu").read_text() + "}\n"
RUNS, BURST = 21, 500

touch = cupy.RawModule(code=SOURCE).get_function("touch")
stream, dev = cupy.cuda.Stream(), cupy.empty(1, numpy.float32)


def launch_us() -> float:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    args = (dev, dev, numpy.float32(1), numpy.int32(1))
    with stream:
        for _ in range(BURST):
            touch((1,), (32,), args)
    return (time.perf_counter() - start) * 1e6 / BURST


launch_us()  # warms up
print(f"launch_issue_us {statistics.median(launch_us() for _ in range(RUNS)):.3f}")
