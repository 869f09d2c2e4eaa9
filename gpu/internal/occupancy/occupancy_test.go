package occupancy

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/profile"
)

func card(name string) Card {
	p, _ := profile.Builtin(name)
	return CardOf(p)
}

func TestLimiter(t *testing.T) {
	for _, c := range []struct {
		card          string
		block         Block
		blocks, warps int
		limiter       Resource
	}{
		{"a100", Block{256, 32, 0}, 8, 64, Threads},
		{"a100", Block{32, 32, 0}, 32, 32, Slots},
		{"a100", Block{256, 33, 0}, 6, 48, Registers},
		{"a100", Block{256, 16, 48 << 10}, 3, 24, Shared},
		{"a100", Block{97, 16, 0}, 16, 64, Threads},
		{"h100", Block{1024, 65, 0}, 0, 0, Registers},
		{"h100", Block{1025, 16, 0}, 0, 0, Threads},
		{"t4", Block{128, 16, 65 << 10}, 0, 0, Shared},
		{"c2050", Block{256, 21, 0}, 5, 40, Registers},
		{"c1060", Block{256, 17, 0}, 3, 24, Registers},
	} {
		if r := Of(card(c.card), c.block); r.Blocks != c.blocks || r.Warps != c.warps || r.Limiter != c.limiter {
			t.Errorf("%s %+v: got %+v, want %d blocks, %d warps, %s", c.card, c.block, r, c.blocks, c.warps, c.limiter)
		}
	}
}

func TestAgreesWithTheToolkitsCalculator(t *testing.T) {
	home := os.Getenv("CUDA_HOME")
	headers, _ := filepath.Glob(filepath.Join(home, "targets", "*", "include", "cuda_occupancy.h"))
	if direct := filepath.Join(home, "include", "cuda_occupancy.h"); len(headers) == 0 {
		headers, _ = filepath.Glob(direct)
	}
	if home == "" || len(headers) == 0 {
		if os.Getenv("CI") == "true" {
			t.Fatal("cuda_occupancy.h is not under CUDA_HOME")
		}
		t.Skip("cuda_occupancy.h is not under CUDA_HOME")
	}
	program := filepath.Join(t.TempDir(), "calculator")
	if out, err := exec.Command("c++", "-I", filepath.Dir(headers[0]), "-o", program, "testdata/calculator.cpp").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	pascal, ada := card("gtx750ti"), card("a100")
	pascal.Major = 6
	ada.Minor, ada.Limits.ThreadsPerSM, ada.Limits.BlocksPerSM, ada.Limits.SharedPerSM, ada.Limits.SharedOptIn = 9, 1536, 24, 100<<10, 99<<10
	cards := []Card{card("h100"), card("a100"), card("t4"), card("gtx750ti"), card("k20c"), pascal, ada}
	random := rand.New(rand.NewPCG(1, 2))
	var input bytes.Buffer
	var blocks []Block
	for i := range 20000 {
		c := cards[i%len(cards)]
		l := c.Limits
		b := Block{1 + random.IntN(1024), 1 + random.IntN(255)>>random.IntN(3), random.IntN(l.SharedOptIn+2000) >> random.IntN(20)}
		blocks = append(blocks, b)
		fmt.Fprintln(&input, c.Major, c.Minor, l.ThreadsPerBlock, l.ThreadsPerSM, l.RegistersPerBlock, l.RegistersPerSM,
			l.SharedPerBlock, l.SharedPerSM, l.SharedOptIn, l.SharedReserved, b.Threads, b.Registers, b.Shared)
	}
	cmd := exec.Command(program)
	cmd.Stdin = &input
	out, err := cmd.Output()
	answers := strings.Fields(string(out))
	if err != nil || len(answers) != len(blocks) {
		t.Fatalf("%d answers for %d blocks: %v", len(answers), len(blocks), err)
	}
	for i, b := range blocks {
		c := cards[i%len(cards)]
		if got := Of(c, b).Blocks; strconv.Itoa(got) != answers[i] {
			t.Fatalf("compute capability %d.%d, %+v: got %d blocks, the calculator says %s", c.Major, c.Minor, b, got, answers[i])
		}
	}
}
