package cxx

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// spell writes tokens apart, each after a mark for its kind, and a line's number where it changes.
func spell(tokens []Token, line int) string {
	var words []string
	for _, t := range tokens {
		if t.Line != line {
			words, line = append(words, fmt.Sprint("@", t.Line)), t.Line
		}
		word := [...]string{Number: "n:", Char: "c:", String: "s:", Header: "h:", Directive: ""}[t.Kind] + t.Text
		if t.Kind == Directive {
			word += "{" + spell(t.Args, line) + "}"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var cases = []struct{ name, src, want string }{
	{"nothing", " \t\n\f", ""},
	{"names", "a _b1 $c größe", "a _b1 $c größe"},
	{"the longest operator", "a+++b<<=c->*d<=>e...f.*g::h", "a ++ + b <<= c ->* d <=> e ... f .* g :: h"},
	{"two dots", "a..b", "a . . b"},
	{"a launch of a template", "k<V<int>><<<g, 32>>>(x);", "k < V < int >> <<< g , n:32 >>> ( x ) ;"},
	{"numbers", "1.5e-3f+.5-0x1p+4 1.f 10_km 0xe+1", "n:1.5e-3f + n:.5 - n:0x1p+4 n:1.f n:10_km n:0xe+1"},
	{"digit separators", "1'000'000 0xff'ff,'a'", "n:1'000'000 n:0xff'ff , c:'a'"},
	{"a quote after a number", "case 1:'}' 2'}'", "case n:1 : c:'}' n:2 c:'}'"},
	{"escapes", `"a\"b\\" '\'' '"' "//" x`, `s:"a\"b\\" c:'\'' c:'"' s:"//" x`},
	{"prefixes", `u8"a" L'b' U"c" FOO"d" R'e'`, `s:u8"a" c:L'b' s:U"c" FOO s:"d" R c:'e'`},
	{"raw strings", `R"(a"\)" u8R"x()")x" b`, `s:R"(a"\)" s:u8R"x()")x" b`},
	{"a name that ends in R", `BAR"(" x ")"`, `BAR s:"(" x s:")"`},
	{"a raw string of several lines", "R\"(\n#if /*\n)\" a", "s:R\"(\n#if /*\n)\" @3 a"},
	{"a raw string keeps a splice", "R\"()\\\n\")\" a", "s:R\"()\\\n\")\" @2 a"},
	{"a raw string with no delimiter", `R"a b" c`, `s:R"a b" c`},
	{"comments", "a/**/b// c /*\nd/*/ e\n*/f/ /g", "a b @2 d @3 f / / g"},
	{"splices", "__glo\\\nbal__ <\\\n< 1\\\n0 \"a\\\nb\" \\\nc", `__global__ @2 << @3 n:10 @4 s:"ab" @6 c`},
	{"splices in comments", "// a \\\nb\n/\\\n* c *\\\n/ d", "@5 d"},
	{"blanks in a splice", "a\\ \t\nb \\ c", `ab @2 \ c`},
	{"a splice after an escape", "\"\\\\\n\"\" a", `s:"\"" @2 a`},
	{"CRLF", "#define A \\\r\n 1\r\n// b \\\r\nc\r\nd 'e\r\n", "#{define A @2 n:1} @5 d c:'e"},
	{"a byte order mark", "\ufeff#pragma once\na", "#{pragma once} @2 a"},
	{"directives", " /* a */ # if X // b\nc # d\n#\n#define S(x) #x ## y", "#{if X} @2 c # d @3 #{} @4 #{define S ( x ) # x ## y}"},
	{"a comment prolongs a directive", "#if /*\n*/ 0\na /*\n*/ # b", "#{if @2 n:0} @3 a @4 # b"},
	{"header names", "#include <a//b's.h> // c\n#include \"d\\\"\n#if a<b>c", `#{include h:<a//b's.h>} @2 #{include h:"d\"} @3 #{if a < b > c}`},
	{"a line marker", "# 12 \"a\\\"b\" 1 3\nx", `#{n:12 s:"a\"b" n:1 n:3} @2 x`},
	{"an open literal ends with its line", "#error don't\n\"a\nb", `#{error don c:'t} @2 s:"a @3 b`},
	{"an open comment", "a /* b\nc", "a"},
	{"an open raw string", "R\"(a\nb", "s:R\"(a\nb"},
	{"a last backslash", `"a\`, `s:"a\`},
}

func TestTokens(t *testing.T) {
	for _, c := range cases {
		if got := spell(slices.Collect(Tokens(c.src)), 1); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestClosingAngles(t *testing.T) {
	var got []int
	for token := range Tokens("> >> >>> >= >>= -> a") {
		got = append(got, token.ClosingAngles())
	}
	if want := []int{1, 2, 3, 0, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// flat lists the tokens of src, with a directive's own after it.
func flat(src string) (all []Token) {
	for t := range Tokens(src) {
		if t.Kind == Directive {
			t.End = t.Start + 1
		}
		all = append(append(all, t), t.Args...)
	}
	return all
}

func FuzzTokens(f *testing.F) {
	for i, c := range cases {
		f.Add(c.src, uint(i))
	}
	f.Fuzz(func(t *testing.T, src string, cut uint) {
		tokens, end := flat(src), 0
		for _, token := range tokens {
			if token.Start < end || token.End <= token.Start || token.End > len(src) || token.Line != 1+strings.Count(src[:token.Start], "\n") {
				t.Fatalf("%+v is out of place", token)
			}
			if text := src[token.Start:token.End]; token.Text == "" || text != token.Text && !strings.Contains(text, "\\") {
				t.Fatalf("%+v stands for %q", token, text)
			}
			end = token.End
		}
		if strings.ContainsAny(src, "R\\\r") {
			return // what follows would change a raw string, a splice or a line's end
		}
		at := int(cut % uint(len(src)+1))
		for _, twin := range []string{src[:at] + "\\\n" + src[at:], strings.ReplaceAll(src, "\n", "\r\n")} {
			if !slices.EqualFunc(tokens, flat(twin), func(a, b Token) bool { return a.Kind == b.Kind && a.Text == b.Text }) {
				t.Errorf("%q has other tokens", twin)
			}
		}
	})
}
