package service

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"strings"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// Sizes of pages.
const (
	MaxLimit           = 1000
	defaultLimit       = 100
	defaultSearchLimit = 20
)

// Paging asks for one page. Its zero value is the first page, of the default size.
type Paging struct {
	Limit  int
	Cursor string
}

func (p Paging) limit() int {
	if p.Limit == 0 {
		return defaultLimit
	}
	return p.Limit
}

// A cursor is a position as JSON, behind a checksum that also covers the name of its list. So one
// that is damaged, or from another list, is refused. It is no secret: a forged one only moves
// its forger's own place.
func encodeCursor(list string, position any) string {
	text, _ := json.Marshal(position) // positions are plain data
	return base64.RawURLEncoding.EncodeToString(append(binary.BigEndian.AppendUint32(nil, cursorSum(list, text)), text...))
}

func cursorSum(list string, text []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(list)), crc32.IEEETable, text)
}

// decodeCursor leaves position alone if the cursor is empty.
func decodeCursor(list, cursor string, position any) error {
	if cursor == "" {
		return nil
	}
	raw, err := base64.RawURLEncoding.Strict().DecodeString(cursor)
	if err != nil || len(raw) < 4 || binary.BigEndian.Uint32(raw) != cursorSum(list, raw[4:]) ||
		strings.Contains(string(raw[4:]), `\u0000`) || json.Unmarshal(raw[4:], position) != nil {
		return policy.Invalid("/cursor", "is not a cursor that this list gave out", "the cursor of the page before", cursor)
	}
	return nil
}

// cutPage makes a page from items, of which one more than limit was asked for.
func cutPage[T any](list string, items []T, limit int, position func(last T) any) *wire.Page[T] {
	if len(items) <= limit {
		return &wire.Page[T]{Items: items}
	}
	return &wire.Page[T]{Items: items[:limit], NextCursor: encodeCursor(list, position(items[limit-1]))}
}
