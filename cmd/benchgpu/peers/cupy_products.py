"""The products of products.txt, in CuPy. Prints "name value" lines, which are medians."""

import statistics
import time

import cupy  # type: ignore[import-not-found]

SIDE, RUNS, EACH = 4096, 15, 10
stream = cupy.cuda.Stream()


def product(name: str, dtype: str) -> None:
    # The card's power, and so its clock, depends on the values, so both contestants have the same.
    values = (cupy.arange(SIDE * SIDE) * 7919 % 1021).astype("float32") / 1021
    a, b = (values.astype(dtype).reshape(SIDE, SIDE) for _ in range(2))
    c, times, wall = cupy.empty_like(a), [], []
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    with stream:
        for _ in range(1 + RUNS):
            rested = time.perf_counter() + 0.02
            while time.perf_counter() < rested:
                pass
            began = time.perf_counter()
            cupy.matmul(a, b, out=c)  # the rest are queued while this runs
            start.record()
            for _ in range(EACH):
                cupy.matmul(a, b, out=c)
            stop.record()
            stream.synchronize()
            wall.append((time.perf_counter() - began) * 1e3 / (1 + EACH))
            times.append(cupy.cuda.get_elapsed_time(start, stop) / EACH)
    print(f"{name}_wall_ms {statistics.median(wall[1:]):.5f}")
    print(f"{name}_ms {statistics.median(times[1:]):.5f}")


for name, dtype in {"float32": "float32", "float64": "float64", "half": "float16"}.items():
    product(name, dtype)
