package labtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// TestPastedProgram runs a program with a typing error, mends that, answers its prompt, and stops another.
func TestPastedProgram(t *testing.T) {
	const program = `%%timeline
%%cuda
#include <iostream>
#include <vector>
__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
int main() {
  int n;
  std::cout << "How many MiB? ";
  std::cin >> n;
  std::vector<float> host(n << 18, 21);
  float *dev;
  cudaMaloc(&dev, n << 20);
  cudaMemcpy(dev, host.data(), n << 20, cudaMemcpyHostToDevice);
  twice<<<1, 32>>>(dev);
  cudaMemcpy(host.data(), dev, n << 20, cudaMemcpyDeviceToHost);
  std::cout << "answer " << host[0] << std::endl;
}`
	l := Start(t, Options{Kernel: true})
	l.Write("program.ipynb", Cell{Source: program}, Cell{Source: "%%cuda\nint main() { puts(\"spinning\"); for (;;) {} }"}, Cell{Source: "6 * 7"})
	l.Open("program.ipynb")
	start(l, 0)
	holds(l, 0, "did you mean 'cudaMalloc'")
	l.Screenshot("program-mistake")

	l.Eval(fmt.Sprintf("void nb.content.widgets[0].model.sharedModel.setSource(%q)", strings.Replace(program, "cudaMaloc", "cudaMalloc", 1)), nil)
	start(l, 0)
	l.WaitFor("document.activeElement.matches('.jp-Stdin-input')")
	holds(l, 0, "How many MiB?")
	l.Screenshot("program-prompt")
	l.Do(chromedp.KeyEvent("8" + kb.Enter))
	holds(l, 0, "answer 42")
	holds(l, 0, "pageable-copy at In[2]:13")
	l.Eval("void nb.content.widgets[0].outputArea.node.scrollIntoView()", nil)
	l.Screenshot("program-timeline")
	l.WaitFor("!document.querySelector('.jp-Stdin-input')")

	start(l, 1)
	holds(l, 1, "spinning")
	l.Command("notebook:interrupt-kernel", nil)
	holds(l, 1, "Interrupted")
	start(l, 2)
	holds(l, 2, "42")
	l.Screenshot("program-stopped")
}
