"""Runs jupyter_kernel_test, and more through the real client, on the kernel "gpunb-test"."""

import os
import signal
import unittest
from typing import Any, ClassVar

import jupyter_kernel_test
from jupyter_client.manager import KernelManager

KERNEL = "gpunb-test"
TIMEOUT = 120


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = KERNEL
    language_name = "go"
    file_extension = ".go"
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    completion_samples = [
        {"text": "strings.HasP", "matches": {"HasPrefix"}},
        {"text": "%%writef", "matches": {"%%writefile"}},
    ]
    complete_code_samples = ["1", "x := 1", "func f() {\n}", "%who", "!ls", "%%writefile f\ntext\n"]
    incomplete_code_samples = ["func f() {", "s := `raw", "1 +", "%%writefile f\ntext"]
    invalid_code_samples = ["x := )", "%nonsense"]
    code_page_something = "gpu.Pinned?"
    code_generate_error = 'panic("oops")'
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": "[]int{1, 2}", "result": "[1 2]"},
        {"code": "display.TableOf(nil, []int{1})", "mime": "text/html"},
    ]
    code_display_data = [
        {"code": 'display.HTML("<b>bold</b>")', "mime": "text/html"},
        {"code": 'display.Markdown("*slanted*")', "mime": "text/markdown"},
        {"code": "display.Image(image.NewGray(image.Rect(0, 0, 2, 2)))", "mime": "image/png"},
    ]
    code_history_pattern = "6 ? 7*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "strings.Repeat"
    code_clear_output = "display.Clear()"


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = KERNEL
    support_iopub_welcome = True


class Manager(unittest.TestCase):
    """What a front end's manager does: stdin, interrupt and restart."""

    options: ClassVar[dict[str, str]] = {"transport": "tcp"}

    def setUp(self) -> None:
        self.manager = KernelManager(kernel_name=KERNEL, **self.options)
        self.manager.start_kernel()
        self.addCleanup(self.manager.shutdown_kernel)
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.addCleanup(self.client.stop_channels)
        self.client.wait_for_ready(timeout=TIMEOUT)

    def execute(self, code: str, **hooks: Any) -> tuple[dict[str, Any], str]:
        text = []
        on_text = hooks.pop("on_text", lambda: None)

        def collect(message: dict[str, Any]) -> None:
            if message["msg_type"] == "stream":
                text.append(message["content"]["text"])
                on_text()

        reply = self.client.execute_interactive(code, timeout=TIMEOUT, output_hook=collect, **hooks)
        return reply["content"], "".join(text)

    def test_session(self) -> None:
        _, text = self.execute(
            "var n int\nfmt.Scan(&n)\nfmt.Print(2 * n)", allow_stdin=True, stdin_hook=lambda _: self.client.input("21")
        )
        self.assertEqual(text, "42")

        pid = self.manager.provisioner.pid
        for interrupt in (self.manager.interrupt_kernel, lambda: os.killpg(pid, signal.SIGINT)):
            reply, _ = self.execute('fmt.Print("looping")\nfor {}', on_text=interrupt)
            self.assertEqual(reply["ename"], "Interrupted")
            self.assertEqual(self.execute("fmt.Print(n)")[1], "21")
        self.assertTrue(self.client.hb_channel.is_beating())

        self.manager.restart_kernel()
        self.client.wait_for_ready(timeout=TIMEOUT)
        reply, _ = self.execute("n")
        self.assertEqual((reply["ename"], reply["execution_count"]), ("CompileError", 1))


class ManagerOverIPC(Manager):
    options: ClassVar[dict[str, str]] = {"transport": "ipc"}


if __name__ == "__main__":
    result = unittest.main(exit=False, verbosity=2).result
    raise SystemExit(not result.wasSuccessful() or bool(result.skipped))
