package rule

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// blamedLine is the calls or operations of one line of code that a rule blames.
type blamedLine struct {
	site    record.Place
	members []int
	blame   time.Duration
}

// tally merges repeats by line. The lines stay in the order of first use.
type tally struct {
	lines []*blamedLine
	index map[record.Place]*blamedLine
}

func (t *tally) add(site record.Place, member int, blame time.Duration) {
	l := t.index[site]
	if l == nil {
		if t.index == nil {
			t.index = map[record.Place]*blamedLine{}
		}
		l = &blamedLine{site: site}
		t.index[site], t.lines = l, append(t.lines, l)
	}
	l.members, l.blame = append(l.members, member), l.blame+blame
}

// worst returns the lines, most blamed first.
func (t *tally) worst() []*blamedLine {
	return slices.SortedStableFunc(slices.Values(t.lines), func(a, b *blamedLine) int { return cmp.Compare(b.blame, a.blame) })
}

// main returns the first line whose blame is anywhere near the most.
func (t *tally) main() *blamedLine {
	most := t.worst()[0].blame
	return t.lines[slices.IndexFunc(t.lines, func(l *blamedLine) bool { return l.blame >= most/3 })]
}

// all returns every member, under the main line's site.
func (t *tally) all() *blamedLine {
	all := &blamedLine{site: t.main().site}
	for _, l := range t.lines {
		all.members, all.blame = append(all.members, l.members...), all.blame+l.blame
	}
	slices.Sort(all.members)
	return all
}

// choices returns the two worst lines, each alone, and then all lines together.
func (t *tally) choices() []*blamedLine {
	if len(t.lines) < 2 {
		return t.lines
	}
	return append(t.worst()[:2], t.all())
}

// within returns the lines that one of the choices takes in.
func (t *tally) within(choice *blamedLine) []*blamedLine {
	if t.index[choice.site] == choice {
		return []*blamedLine{choice}
	}
	return t.lines
}

// elsewhere names the other lines that l takes in, as " (also at In[3]:7)".
func (t *tally) elsewhere(l *blamedLine) string {
	if t.index[l.site] == l {
		return ""
	}
	var names []string
	for _, other := range t.worst() {
		if name := other.site.String(); name != "" && name != l.site.String() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	const most = 3
	if len(names) > most {
		names = append(names[:most], "and "+strconv.Itoa(len(names)-most)+" more")
	}
	if len(names) == 0 {
		return ""
	}
	return " (also at " + strings.Join(names, ", ") + ")"
}

// has reports whether a call or an operation is among the line's.
func (l *blamedLine) has(member int) bool {
	_, ok := slices.BinarySearch(l.members, member)
	return ok
}
