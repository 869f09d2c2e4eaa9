"""The kernels of simt.txt in numba, with the same sizes, shapes and method. Prints "name value" lines."""

import statistics
from typing import Any

import numpy
from numpy import float32, uint32

vars(numpy).setdefault("row_stack", numpy.vstack)  # numba-cuda needs it, and numpy 2.5 has dropped it

from numba import cuda  # noqa: E402
from numba.cuda import libdevice  # noqa: E402

SIDE, ORDER, BODY_COUNT, BLOCKS = 12288, 1536, 65536, 1024
SAMPLES, BATCH = 7, 10

Array = Any  # on the device


@cuda.jit
def saxpy(y: Array, x: Array, a: float32) -> None:
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]


@cuda.jit
def naive(c: Array, a: Array, b: Array) -> None:
    col, row = cuda.grid(2)
    if row >= c.shape[0] or col >= c.shape[1]:
        return
    total = float32(0)
    for k in range(a.shape[1]):
        total += a[row, k] * b[k, col]
    c[row, col] = total


@cuda.jit
def tiled(c: Array, a: Array, b: Array) -> None:
    a_tile = cuda.shared.array((16, 16), float32)
    b_tile = cuda.shared.array((16, 16), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    col, row = cuda.grid(2)
    total = float32(0)
    for start in range(0, a.shape[1], 16):
        a_tile[y, x] = a[row, start + x]
        b_tile[y, x] = b[start + y, col]
        cuda.syncthreads()
        for k in range(16):
            total += a_tile[y, k] * b_tile[k, x]
        cuda.syncthreads()
    c[row, col] = total


@cuda.jit
def stencil(out: Array, a: Array) -> None:
    col, row = cuda.grid(2)
    if row < 1 or col < 1 or row >= a.shape[0] - 1 or col >= a.shape[1] - 1:
        return
    out[row, col] = float32(0.2) * (a[row, col] + a[row, col - 1] + a[row, col + 1] + a[row - 1, col] + a[row + 1, col])


@cuda.jit
def transpose(out: Array, a: Array) -> None:
    tile = cuda.shared.array((32, 33), float32)
    x, y, left, top = cuda.threadIdx.x, cuda.threadIdx.y, cuda.blockIdx.x * 32, cuda.blockIdx.y * 32
    for j in range(0, 32, 8):
        tile[y + j, x] = a[top + y + j, left + x]
    cuda.syncthreads()
    for j in range(0, 32, 8):
        out[left + y + j, top + x] = tile[x, y + j]


@cuda.jit
def reduction(out: Array, x: Array) -> None:
    warps = cuda.shared.array(8, float32)
    total = float32(0)
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        total += x[i]
    d = 16
    while d > 0:
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, d)
        d //= 2
    if cuda.threadIdx.x % 32 == 0:
        warps[cuda.threadIdx.x // 32] = total
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        for w in range(1, 8):
            total += warps[w]
        cuda.atomic.add(out, 0, total)


@cuda.jit
def histogram(bins: Array, x: Array) -> None:
    own = cuda.shared.array(256, uint32)
    own[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        cuda.atomic.add(own, int((x[i] + float32(0.5)) * float32(256)), 1)
    cuda.syncthreads()
    cuda.atomic.add(bins, cuda.threadIdx.x, own[cuda.threadIdx.x])


@cuda.jit
def nbody(pull: Array, bodies: Array) -> None:
    tile = cuda.shared.array((256, 4), float32)
    i = cuda.grid(1)
    x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
    ax = ay = az = float32(0)
    for start in range(0, bodies.shape[0], 256):
        for k in range(4):
            tile[cuda.threadIdx.x, k] = bodies[start + cuda.threadIdx.x, k]
        cuda.syncthreads()
        for j in range(256):
            dx, dy, dz = tile[j, 0] - x, tile[j, 1] - y, tile[j, 2] - z
            r = libdevice.rsqrtf(dx * dx + dy * dy + dz * dz + float32(0.01))
            f = tile[j, 3] * r * r * r
            ax, ay, az = ax + f * dx, ay + f * dy, az + f * dz
        cuda.syncthreads()
    pull[i, 0], pull[i, 1], pull[i, 2] = ax, ay, az


def noise(n: int) -> Any:
    h: Any = numpy.arange(n, dtype=uint32)
    h *= uint32(0x9E3779B1)
    h ^= h >> 15
    h *= uint32(0x85EBCA77)
    h >>= 8
    return h.astype(float32) / 2**24 - 0.5


def contest(name: str, launch: Any, zeros: Any, *args: Any) -> None:
    """Checks and times a kernel with its shape, which takes an output like zeros and then args."""
    out = cuda.to_device(zeros)
    for _ in range(2):
        launch(out, *args)
    result = out.copy_to_host().ravel()
    print(f"{name}_numba_sum", (result * NOISE[: result.size][::-1]).sum(dtype=numpy.float64))
    ms = []
    for _ in range(SAMPLES):
        start, stop = cuda.event(), cuda.event()
        launch(out, *args)  # keeps the device busy while the batch is issued
        start.record()
        for _ in range(BATCH):
            launch(out, *args)
        stop.record()
        stop.synchronize()
        ms.append(start.elapsed_time(stop) / BATCH)
    print(f"{name}_numba_ms", statistics.median(ms))


def main() -> None:
    x, grid = cuda.to_device(NOISE), cuda.to_device(NOISE.reshape(SIDE, SIDE))
    a, b = (cuda.to_device(m) for m in NOISE[: 2 * ORDER**2].reshape(2, ORDER, ORDER))
    bodies = cuda.to_device(NOISE[: 4 * BODY_COUNT].reshape(BODY_COUNT, 4))
    large: Any = numpy.zeros((SIDE, SIDE), float32)
    small: Any = numpy.zeros((ORDER, ORDER), float32)
    contest("saxpy", saxpy[SIDE**2 // 256, 256], large.ravel(), x, float32(2))
    contest("naive", naive[(ORDER // 16, ORDER // 16), (16, 16)], small, a, b)
    contest("tiled", tiled[(ORDER // 16, ORDER // 16), (16, 16)], small, a, b)
    contest("stencil", stencil[(SIDE // 32, SIDE // 8), (32, 8)], large, grid)
    contest("transpose", transpose[(SIDE // 32, SIDE // 32), (32, 8)], large, grid)
    contest("reduction", reduction[BLOCKS, 256], numpy.zeros(1, float32), x)
    contest("histogram", histogram[BLOCKS, 256], numpy.zeros(256, uint32), x)
    contest("nbody", nbody[BODY_COUNT // 256, 256], numpy.zeros((BODY_COUNT, 3), float32), bodies)


NOISE = noise(SIDE**2)
main()
