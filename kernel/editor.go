package kernel

import (
	"cmp"
	"unicode/utf8"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/protocol"
)

func (s *server) askAbout(m *protocol.Message, verb wire.Verb) (protocol.CodeRequest, wire.Outcome, error) {
	var r protocol.CodeRequest
	if err := m.Decode(&r); err != nil {
		return r, wire.Outcome{}, err
	}
	return r, s.supervisor.ask(wire.Command{Verb: verb, Cell: wire.Cell{Code: r.Code}, Offset: r.Offset(), Detail: r.DetailLevel}), nil
}

func (s *server) complete(m *protocol.Message) (object, error) {
	r, o, err := s.askAbout(m, wire.Complete)
	if err != nil {
		return nil, err
	}
	if len(o.Matches) == 0 || o.Start < 0 || o.Start > o.End || o.End > len(r.Code) {
		o = wire.Outcome{Start: r.Offset(), End: r.Offset()}
	}
	start, end := utf8.RuneCountInString(r.Code[:o.Start]), utf8.RuneCountInString(r.Code[:o.End])
	type detail struct {
		Start     int    `json:"start"`
		End       int    `json:"end"`
		Text      string `json:"text"`
		Type      string `json:"type"`
		Signature string `json:"signature"`
	}
	matches, details := make([]string, len(o.Matches)), make([]detail, len(o.Matches))
	for i, match := range o.Matches {
		matches[i], details[i] = match.Text, detail{start, end, match.Text, match.Kind, match.Signature}
	}
	return object{
		"matches": matches, "cursor_start": start, "cursor_end": end,
		"metadata": object{"_jupyter_types_experimental": details},
	}, nil
}

func (s *server) inspect(m *protocol.Message) (object, error) {
	_, o, err := s.askAbout(m, wire.Inspect)
	data := object{}
	if o.Text != "" {
		data["text/plain"] = o.Text
	}
	return object{"found": o.Text != "", "data": data, "metadata": object{}}, err
}

func (s *server) isComplete(m *protocol.Message) (object, error) {
	_, o, err := s.askAbout(m, wire.IsComplete)
	content := object{"status": cmp.Or(o.Status, "unknown")}
	if o.Status == "incomplete" {
		content["indent"] = o.Text
	}
	return content, err
}
