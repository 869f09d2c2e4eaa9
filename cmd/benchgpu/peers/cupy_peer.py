"""The same work as native.cu, as a CuPy notebook would do it. Prints "name value" lines, each a median."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cupy  # type: ignore[import-not-found]
import cupyx  # type: ignore[import-not-found]
import numpy  # type: ignore[import-not-found,unused-ignore]

# C linkage keeps the kernels' names as they are written.
SOURCE = 'extern "C" {\n' + Path(__file__).with_name("kernels.cu").read_text() + "}\n"
COUNT, ROUNDS, BURST = 64 << 20, 2000, 500


def median_us(runs: int, drain: bool, work: Callable[[], object]) -> float:
    times: list[float] = []
    for _ in range(runs + 1):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        work()
        if drain:
            cupy.cuda.Device().synchronize()
        times.append((time.perf_counter() - start) * 1e6)
    return statistics.median(times[1:])


module = cupy.RawModule(code=SOURCE)
touch, work = module.get_function("touch"), module.get_function("work")
streams = [cupy.cuda.Stream() for _ in range(16)]
dev = cupy.empty(COUNT, numpy.float32)
pinned, pinned_out = (cupyx.empty_pinned(COUNT, numpy.float32) for _ in range(2))
pinned[:] = numpy.arange(COUNT) % 1021


def burst() -> None:
    args = (dev, dev, numpy.float32(1), numpy.int32(1))
    with streams[0]:
        for _ in range(BURST):
            touch((1,), (32,), args)


def pipeline(chunks: int) -> None:
    n = COUNT // chunks
    for c in range(chunks):
        part, stream = slice(c * n, (c + 1) * n), streams[c % len(streams)]
        with stream:
            dev[part].set(pinned[part], stream)
            work(
                ((n + 255) // 256,),
                (256,),
                (dev[part], numpy.int32(n), numpy.int32(ROUNDS)),
            )
            dev[part].get(stream, out=pinned_out[part], blocking=False)


print(f"launch_issue_us {median_us(21, False, burst) / BURST:.3f}")
print(f"launch_drained_us {median_us(21, True, burst) / BURST:.3f}")
for chunks in (1, 8, 16, 64):
    print(
        f"pipeline_depth_{chunks}_ms {median_us(9, True, partial(pipeline, chunks)) / 1e3:.3f}"
    )
pageable: numpy.ndarray = numpy.array(pinned)
out: numpy.ndarray = numpy.ones(COUNT, numpy.float32)
print(
    f"h2d_pageable_GBps {pageable.nbytes / median_us(5, True, lambda: dev.set(pageable)) / 1e3:.3f}"
)
print(
    f"d2h_pageable_GBps {pageable.nbytes / median_us(5, True, lambda: dev.get(out=out)) / 1e3:.3f}"
)
