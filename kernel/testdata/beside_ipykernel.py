"""Times gpunb and ipykernel through the real Jupyter client, turn about.

Usage: beside_ipykernel.py KERNEL_NAME

Prints one line of JSON for each measure: the two medians, in seconds.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from subprocess import DEVNULL
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import KernelManager

TIMEOUT = 120
LINES = 100_000


@dataclass
class Language:
    kernel: str
    setup: str
    trivial: str
    prefix: str
    completion: str
    flood: str


class Kernel:
    def __init__(self, language: Language, retry_ms: int = 2) -> None:
        self.language = language
        self.manager = KernelManager(kernel_name=language.kernel)
        start = time.perf_counter()
        self.manager.start_kernel(stderr=DEVNULL)
        self.client: BlockingKernelClient = self.manager.blocking_client()
        # By default ZeroMQ retries a refused connection after 100 to 200 ms,
        # which rounds any kernel's start up to that. Both figures are reported.
        self.client.context.reconnect_ivl = retry_ms
        self.client.start_channels(hb=False)
        self.client.kernel_info(reply=True, timeout=TIMEOUT)
        self.started = time.perf_counter() - start
        # ipykernel drops what it publishes before our subscription has reached it.
        while not self.client.iopub_channel.msg_ready():
            self.client.kernel_info(reply=True, timeout=TIMEOUT)
        self.run(language.trivial)
        self.first_cell = time.perf_counter() - start

    def close(self) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def finish(self, request: str) -> tuple[dict[str, Any], str]:
        """Returns a request's reply and printed text, once the kernel is idle."""
        text = []
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["msg_type"] == "stream":
                text.append(message["content"]["text"])
            if message["content"].get("execution_state") == "idle":
                break
        reply = self.client.get_shell_msg(timeout=TIMEOUT)["content"]
        assert reply["status"] == "ok", reply
        return reply, "".join(text)

    def run(self, code: str) -> str:
        return self.finish(self.client.execute(code))[1]

    def trivial(self) -> None:
        self.run(self.language.trivial)

    def complete(self) -> None:
        reply, _ = self.finish(self.client.complete(self.language.prefix))
        assert any(m.endswith(self.language.completion) for m in reply["matches"]), reply

    def flood(self) -> None:
        assert self.run(self.language.flood) == EXPECTED, "lines were lost"


EXPECTED = "".join(f"line {i}\n" for i in range(LINES))


def report(name: str, samples: list[list[float]]) -> None:
    ours, theirs = (statistics.median(s) for s in samples)
    print(json.dumps({"name": name, "gpunb": ours, "ipykernel": theirs}), flush=True)


def compare(name: str, kernels: list[Kernel], action: Callable[[Kernel], None], rounds: int, each: int) -> None:
    samples: list[list[float]] = [[], []]
    for turn in range(rounds + 1):
        for kernel, times in zip(kernels, samples, strict=True):
            for _ in range(each):
                start = time.perf_counter()
                action(kernel)
                if turn > 0:  # the first round warms up
                    times.append(time.perf_counter() - start)
    report(name, samples)


def main() -> None:
    languages = [
        Language(
            sys.argv[1], 'import "strings"', "1 + 1", "strings.Has", "HasPrefix",
            f'for i := 0; i < {LINES}; i++ {{ fmt.Println("line", i) }}',
        ),
        Language(
            "python3", "import string", "1 + 1", "string.asc", "ascii_letters",
            f'for i in range({LINES}): print("line", i)',
        ),
    ]  # fmt: skip
    starts: list[list[float]] = [[], []]
    firsts: list[list[float]] = [[], []]
    defaults: list[list[float]] = [[], []]
    for _ in range(7):
        for i, language in enumerate(languages):
            kernel = Kernel(language)
            kernel.close()
            starts[i].append(kernel.started)
            firsts[i].append(kernel.first_cell)
            kernel = Kernel(language, retry_ms=100)
            kernel.close()
            defaults[i].append(kernel.started)
    report("start", starts)
    report("start-default-retry", defaults)
    report("start-and-first-cell", firsts)

    kernels = [Kernel(language) for language in languages]
    try:
        for kernel in kernels:
            kernel.run(kernel.language.setup)
        compare("trivial-cell", kernels, Kernel.trivial, rounds=20, each=20)
        compare("completion", kernels, Kernel.complete, rounds=20, each=10)
        compare("100000-lines", kernels, Kernel.flood, rounds=5, each=1)
    finally:
        for kernel in kernels:
            kernel.close()


if __name__ == "__main__":
    main()
