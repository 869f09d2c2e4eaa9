package record

import "github.com/gpunb/gpunb/gpu/hook/callsite"

// Place is where a program makes a call, as exactly as its log can tell. Calls with equal
// places are taken to be turns of one loop, which an edit changes all alike.
type Place struct {
	callsite.Site
	Operator string

	what string // tells calls apart where no line does
}

// String returns "main.cu:7", "train.py:9 (aten::mm)" or "aten::mm", or "" for an unknown place.
func (p Place) String() string {
	if p.Line != 0 && p.Operator != "" {
		return p.Site.String() + " (" + p.Operator + ")"
	}
	return p.Site.String() + p.Operator
}

func place(site callsite.Site, operator, what string) Place {
	if site.Line != 0 && operator == "" {
		what = ""
	}
	return Place{site, operator, what}
}

// Place returns where a call was made.
func (c *Call) Place() Place { return place(c.Site, c.Operator, c.Name) }

// Place returns where a range was opened.
func (r *Range) Place() Place { return place(r.Site, "", r.Name) }

// Place returns where an operation was issued, or else captured.
func (l *Log) Place(op int) Place {
	o, operator := &l.Ops[op], ""
	if o.Call != None {
		operator = l.Calls[o.Call].Operator
	}
	if operator != "" { // which chooses its kernels as it sees fit
		return place(l.Site(op), operator, o.Kind.String())
	}
	return place(l.Site(op), "", o.Label())
}
