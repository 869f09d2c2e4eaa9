package code

import "slices"

// Branch is a statement, or a ?:, that chooses which threads run some lines.
type Branch struct {
	Keyword   string // "if", "switch", "for", "while" or "?"
	Line, To  int    // its first and last lines; those of an if take in its else
	Header    Expr   // all between its round brackets
	Condition Expr
	Body      Expr
	Head      Expr // the keyword and the header
}

// IsLoop reports whether the branch repeats its body.
func (b Branch) IsLoop() bool { return b.Keyword == "for" || b.Keyword == "while" }

// Around returns the branches that hold a line, from the outermost in.
func (fn *Function) Around(line int) []Branch {
	return slices.DeleteFunc(slices.Clone(fn.Branches), func(b Branch) bool { return line < b.Line || line > b.To })
}

// maxBranches bounds the time that a generated function takes to read.
const maxBranches = 1000

func (fn *Function) readBranches() {
	e := fn.Body
	for i := 0; i < e.len() && len(fn.Branches) < maxBranches; i++ {
		b := Branch{Keyword: e.at(i), Line: e.line(i)}
		switch {
		case b.Keyword == "?":
			from := i
			for depth := 0; from > 0 && (depth > 0 || !slices.Contains([]string{"=", "+=", ";", ",", "(", "[", "{", "}", ":", "return"}, e.at(from-1))); from-- {
				if t := e.Tokens[from-1]; t.Closes() {
					depth++
				} else if t.Opens() {
					depth--
				}
			}
			b.Header, b.Body = e.slice(from, i), e.slice(i, e.until(i, ";", ","))
			b.Head = e.slice(from, i+1)
		case b.Keyword == "do":
			end := e.statement(i+1, 0)
			b.Keyword, b.Header, b.Body = "while", e.inside(end+1), e.slice(i+1, end)
			b.Head = e.slice(end, e.closing(end+1)+1)
		case (b.Keyword == "if" || b.Keyword == "switch" || b.IsLoop()) && e.at(i+1) == "(":
			b.Header, b.Body = e.inside(i+1), e.slice(e.closing(i+1)+1, e.statement(i, 0))
			b.Head = e.slice(i, e.closing(i+1)+1)
		}
		if b.Body.len() == 0 || b.Body.at(0) == ";" {
			continue
		}
		b.To, b.Condition = b.Body.line(b.Body.len()), b.Header
		if from := b.Header.until(0, ";") + 1; from <= b.Header.len() || b.Keyword == "for" {
			b.Condition = b.Header.slice(from, b.Header.until(from, ";"))
		}
		fn.Branches = append(fn.Branches, b)
	}
}

// statement returns the place after the statement that starts at i.
func (e Expr) statement(i, depth int) int {
	const deepest = 100
	if depth > deepest {
		return i
	}
	switch e.at(i) {
	case "{":
		return e.closing(i) + 1
	case "for", "while", "switch":
		return e.statement(e.closing(i+1)+1, depth+1)
	case "if":
		if i = e.statement(e.closing(i+1)+1, depth+1); e.at(i) == "else" {
			return e.statement(i+1, depth+1)
		}
		return i
	}
	return e.until(i, ";") + 1
}

// StepsBy reports whether a loop's variable grows by something that is worked out from one of the words.
func (fn *Function) StepsBy(loop Branch, words ...string) bool {
	for _, e := range []Expr{loop.Header, loop.Body} {
		for i := range e.len() {
			if e.at(i) == "+=" && loop.Condition.Has(e.at(i-1)) && fn.Uses(e.slice(i+1, e.until(i, ";", ",")), words...) {
				return true
			}
		}
	}
	return false
}
