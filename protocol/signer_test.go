package protocol

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"
)

func signed(s *Signer, parts ...string) [][]byte {
	frames := [][]byte{delimiter, nil}
	for _, p := range parts {
		frames = append(frames, []byte(p))
	}
	frames[1] = s.sign(frames[2:6])
	return frames
}

func TestSignatureMatchesRFC4231(t *testing.T) {
	s, _ := NewSigner("hmac-sha256", "Jefe")
	got := signed(s, "what do ", "ya want ", "for ", "nothing?")[1]
	if want := "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParentHeaderIsEchoedWhole(t *testing.T) {
	s, _ := NewSigner("", testKey)
	const header = `{"msg_id":"1","msg_type":"execute_request","subshell_id":null}`
	m, err := s.Decode(signed(s, header, "{}", "{}", "{}", "a buffer"))
	if err != nil {
		t.Fatal(err)
	}
	if frames, _, _ := s.Encode(TypeStatus, m, nil); string(frames[3]) != header {
		t.Errorf("the parent is %s", frames[3])
	}
}

func TestMalformedJSONIsRefused(t *testing.T) {
	s, _ := NewSigner("", testKey)
	const good = `{"msg_type":"x"}`
	for _, c := range [][2]string{{"{", "{}"}, {"null", "{}"}, {"[]", "{}"}, {`{"msg_type":7}`, "{}"}, {good, "nope"}, {strings.Repeat("[", 1<<20), "{}"}} {
		if _, err := s.Decode(signed(s, c[0], c[1], "{}", "{}")); err == nil {
			t.Errorf("%.30q was accepted", c)
		}
	}
}

func TestReplayIsRefusedAfterItsSignatureIsForgotten(t *testing.T) {
	g := replayGuard{size: 4}
	start := time.Now().Add(-time.Hour)
	message := func(i int) ([]byte, string) {
		return fmt.Append(nil, i), start.Add(time.Duration(i) * time.Second).Format(time.RFC3339Nano)
	}
	for i := range 50 {
		if !g.admit(message(i)) {
			t.Fatalf("fresh message %d was refused", i)
		}
		for old := range i + 1 {
			if g.admit(message(old)) {
				t.Fatalf("message %d was admitted again after %d", old, i)
			}
		}
	}
	if n := len(g.recent.signatures) + len(g.older.signatures); n > 2*g.size {
		t.Errorf("it holds %d signatures", n)
	}
}

func TestCursorCountsCodePoints(t *testing.T) {
	for pos, want := range map[int]int{-1: 0, 0: 0, 1: 2, 2: 6, 3: 7, 99: 7} {
		if got := (CodeRequest{Code: "é😀x", CursorPos: &pos}).Offset(); got != want {
			t.Errorf("code point %d is at byte %d, want %d", pos, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"msg_id":"1","msg_type":"execute_request"}`), []byte("{}"), []byte(`{"code":"1","cursor_pos":-3}`))
	f.Add([]byte(`{"msg_type":"a","date":"2020"}`), []byte("null"), []byte("[[[["))
	f.Fuzz(func(t *testing.T, header, parent, content []byte) {
		s, _ := NewSigner("", testKey)
		frames := [][]byte{delimiter, parent, header, parent, emptyObject, content}
		if _, err := s.Decode(frames); err == nil {
			t.Fatal("a message without the key was accepted")
		}
		frames[1] = s.sign(frames[2:])
		m, err := s.Decode(frames)
		if err != nil {
			return
		}
		var r CodeRequest
		if m.Decode(&r) == nil && (r.Offset() < 0 || r.Offset() > len(r.Code)) {
			t.Errorf("the cursor is at %d", r.Offset())
		}
		if answer, _, err := s.Encode(TypeStatus, m, "x"); err != nil || !bytes.Equal(answer[3], header) {
			t.Errorf("the answer's parent is wrong: %v", err)
		}
	})
}

func ExampleSigner() {
	client, _ := NewSigner("hmac-sha256", "secret")
	kernel, _ := NewSigner("hmac-sha256", "secret")
	frames, _, _ := client.Encode(TypeExecute, nil, map[string]string{"code": "1 + 1"})

	m, _ := kernel.Decode(frames)
	fmt.Println(m.Header.Type, string(m.Content))
	_, err := kernel.Decode(frames)
	fmt.Println(err)
	// Output:
	// execute_request {"code":"1 + 1"}
	// the message has been received before
}
