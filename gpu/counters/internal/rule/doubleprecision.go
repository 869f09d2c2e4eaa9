package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

const (
	// fewDoubleLanes is the single-precision lanes for each double one from which even a kernel
	// whose data is double is told what that costs.
	fewDoubleLanes = 8
	// doubleWorth is the share of the work that single precision must save.
	doubleWorth = 0.2
	// conversions is the share of the special units' work that is taken to be conversions to and from double.
	conversions = 0.75
)

// doublePrecision blames arithmetic in double precision that the card is slow at, above all where the data is float.
func doublePrecision(l *Launch) []Finding {
	ratio := float64(l.Card.Cores) / float64(max(l.Card.DoubleCores, 1))
	meant := l.Head.Function.Parameters.Has("double", "double2") || strings.Contains(l.Name, l.worded("double", "float64"))
	lines, flops := l.culprits(func(c *Line) float64 { return float64(c.DoubleFLOPs) })
	if flops == 0 || meant && ratio < fewDoubleLanes {
		return nil
	}
	after := l.demand()
	after[counts.Double] = 0
	if !meant {
		after[counts.Special] *= 1 - conversions
		for _, c := range lines {
			after.less(counts.Issue, float64(c.Instructions)/2, float64(l.Instructions))
		}
	}
	predicted, pays := l.predict(after, doubleWorth)
	if !pays {
		return nil
	}
	return l.blame(lines, predicted, func(c *Line) Finding {
		cause := fmt.Sprintf("%s of the kernel's arithmetic is done here in double precision, for which this card has 1 lane to %s single ones", Percent(Per(c.DoubleFLOPs, l.FLOPs)), Mean(ratio))
		if !meant {
			cause += ", and each `float` must be converted there and back"
		}
		return Finding{Cause: cause + ".", Fix: l.worded(inSingle(c, meant), inFloat32(c, meant))}
	})
}

func inFloat32(c *Line, meant bool) string {
	fix := "If seven significant digits are enough, use `float32` for the variables and the arithmetic"
	if meant {
		fix += ", and for the data"
	}
	fix += "."
	for t := c.Function.Body.Tokens; len(t) > 4; t = t[1:] {
		if t[0].Text == "auto" && isDouble(t[3]) && strings.Contains(";,", t[4].Text) && c.Function.Uses(c.tokens(), t[1].Text) {
			fix += fmt.Sprintf(" `%s := %s` makes a `float64`: write `float32(%[2]s)`.", t[1].Text, t[3].Text)
			break
		}
	}
	if c.Function.Uses(c.tokens(), "math") {
		fix += " Convert each result of `math` at once, as in `float32(math.Exp(float64(x)))`, which is computed in single precision."
	}
	return fix
}

// isDouble reports whether t is a literal with a fraction or an exponent, and no f.
func isDouble(t cxx.Token) bool {
	text := strings.ToLower(t.Text)
	return t.Kind == cxx.Number && !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e") && !strings.HasSuffix(text, "f")
}

func inSingle(c *Line, meant bool) string {
	var changes []string
	for _, t := range c.tokens().Tokens {
		change := ""
		if isDouble(t) {
			change = quote(t.Text+"f") + " for " + quote(t.Text)
		} else if strings.HasPrefix(t.Text, "M_") {
			change = quote("(float)"+t.Text) + " for " + quote(t.Text)
		}
		if change != "" && !slices.Contains(changes, change) && len(changes) < 4 {
			changes = append(changes, change)
		}
	}
	switch {
	case meant:
		return "If seven significant digits are enough, use `float` for the data and the arithmetic, with an f after each literal."
	case c.Function.Body.Has("double"):
		return "If seven significant digits are enough, declare the variables `float`, and end each literal with f."
	case len(changes) > 0:
		return "A literal without f is a `double`, and makes the whole expression one. Write " + strings.Join(changes, ", ") + "."
	}
	return "End each literal with f, also in macros, and call the single-precision functions, such as `powf` and `sqrtf`."
}
