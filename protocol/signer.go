package protocol

import (
	"bytes"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

var (
	delimiter   = []byte("<IDS|MSG>")
	emptyObject = []byte("{}")

	errSignature = errors.New("the signature is missing or wrong")
	errReplayed  = errors.New("the message has been received before")
)

var schemes = map[string]func() hash.Hash{
	"":            sha256.New,
	"hmac-sha256": sha256.New,
	"hmac-sha224": sha256.New224,
	"hmac-sha384": sha512.New384,
	"hmac-sha512": sha512.New,
	"hmac-sha1":   sha1.New,
	"hmac-md5":    md5.New,
}

// Signer turns messages into signed frames and back. It is safe for concurrent use.
type Signer struct {
	key     []byte
	hash    func() hash.Hash
	session string
	sent    atomic.Uint64
	seen    replayGuard
}

// NewSigner returns a Signer with a session of its own. As in all of Jupyter,
// an empty key turns signing off.
func NewSigner(scheme, key string) (*Signer, error) {
	h, ok := schemes[scheme]
	if !ok {
		return nil, fmt.Errorf("signature scheme %q is unknown; use hmac-sha256", scheme)
	}
	return &Signer{key: []byte(key), hash: h, session: uuid.NewString(), seen: replayGuard{size: replayMemory}}, nil
}

func (s *Signer) sign(parts [][]byte) []byte {
	if len(s.key) == 0 {
		return nil
	}
	mac := hmac.New(s.hash, s.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// Encode returns the frames, from the delimiter on, of a new message that answers
// parent, which may be nil. It also returns the message's ID.
func (s *Signer) Encode(t Type, parent *Message, content any) (frames [][]byte, id string, err error) {
	metadata := emptyObject
	if both, ok := content.(WithMetadata); ok {
		if metadata, err = json.Marshal(both.Metadata); err != nil {
			return nil, "", fmt.Errorf("encoding the metadata of a %s: %w", t, err)
		}
		content = both.Content
	}
	// HTML escapes would make markup up to six times as long.
	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(content); err != nil {
		return nil, "", fmt.Errorf("encoding a %s: %w", t, err)
	}
	id = s.session + "_" + strconv.FormatUint(s.sent.Add(1), 10)
	header, _ := json.Marshal(Header{ // strings always encode
		ID: id, Session: s.session, Username: "kernel", Type: t, Version: Version,
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
	})
	frames = [][]byte{delimiter, nil, header, emptyObject, metadata, bytes.TrimSuffix(body.Bytes(), []byte("\n"))}
	if parent != nil {
		frames[3] = parent.rawHeader
	}
	frames[1] = s.sign(frames[2:])
	return frames, id, nil
}

// Decode checks the frames' signature in constant time, before it parses any of
// them. It refuses a signed message that it has decoded before.
func (s *Signer) Decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(f []byte) bool { return bytes.Equal(f, delimiter) })
	if at < 0 || len(frames) < at+6 {
		return nil, errors.New("the frames are not a Jupyter message")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	signed := len(s.key) > 0
	if signed && !hmac.Equal(signature, s.sign(parts)) {
		return nil, errSignature
	}
	m := &Message{Metadata: parts[2], Content: parts[3], rawHeader: parts[0], envelope: frames[:at:at]}
	if err := json.Unmarshal(parts[0], &m.Header); err != nil {
		return nil, fmt.Errorf("the header is malformed: %w", err)
	}
	if m.Header.Type == "" {
		return nil, errors.New("the header has no msg_type")
	}
	if err := json.Unmarshal(parts[1], &m.Parent); err != nil {
		return nil, fmt.Errorf("the parent header is malformed: %w", err)
	}
	if signed && !s.seen.admit(signature, m.Header.Date) {
		return nil, errReplayed
	}
	return m, nil
}
