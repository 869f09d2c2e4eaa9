"""The products of products.txt, in CuPy. Prints "name value" lines, which are medians."""

import statistics
import time

import cupy  # type: ignore[import-not-found]

SIDE, RUNS, EACH = 4096, 15, 10
stream = cupy.cuda.Stream()


def product_ms(dtype: str) -> float:
    # The card's power, and so its clock, depends on the values, so both contestants have the same.
    values = (cupy.arange(SIDE * SIDE) * 7919 % 1021).astype("float32") / 1021
    a, b = (values.astype(dtype).reshape(SIDE, SIDE) for _ in range(2))
    c, times = cupy.empty_like(a), []
    with stream:
        for _ in range(1 + RUNS):
            time.sleep(0.02)
            start = time.perf_counter()
            for _ in range(EACH):
                cupy.matmul(a, b, out=c)
            stream.synchronize()
            times.append((time.perf_counter() - start) * 1e3 / EACH)
    return statistics.median(times[1:])


for name, dtype in {"float32": "float32", "float64": "float64", "half": "float16"}.items():
    print(f"{name}_ms {product_ms(dtype):.5f}")
