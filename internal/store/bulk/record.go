package bulk

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// Serial types, which say in a record's header how each value is kept.
const (
	serialNull  = 0
	serialFloat = 7
	serialZero  = 8 // and 9 for 1
	serialBlob  = 12
	serialText  = 13
)

// integerForms gives the serial type and the width of an integer, by the bytes that it needs.
var integerForms = [9]struct{ serial, width uint8 }{1: {1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 6}, {5, 6}, {6, 8}, {6, 8}}

// encode puts the row's serial types in t.header and its values in t.body. It keeps no
// hold on the row, not even in an error, so that callers' values stay off the heap.
func (t *Tree) encode(row []any) error {
	for i, value := range row {
		if v, is := value.(float64); is && math.IsNaN(v) {
			value = nil // as in SQLite
		}
		switch v := value.(type) {
		case int64:
			t.putInteger(v)
		case string:
			t.header = appendVarint(t.header, serialText+2*len(v))
			t.body = append(t.body, v...)
		case []byte:
			t.header = appendVarint(t.header, serialBlob+2*len(v))
			t.body = append(t.body, v...)
		case float64:
			t.header = append(t.header, serialFloat)
			t.body = binary.BigEndian.AppendUint64(t.body, math.Float64bits(v))
		case nil:
			if t.notNull[i] {
				return fmt.Errorf("%s.%s is NOT NULL", t.name, t.columns[i])
			}
			t.header = append(t.header, serialNull)
		default:
			return fmt.Errorf("a value of %s.%s has no type of SQLite's", t.name, t.columns[i])
		}
	}
	return nil
}

func (t *Tree) putInteger(v int64) {
	if v == 0 || v == 1 {
		t.header = append(t.header, serialZero+byte(v))
		return
	}
	form := integerForms[bits.Len64(uint64(v^v>>63))/8+1]
	t.header = append(t.header, form.serial)
	t.body = binary.BigEndian.AppendUint64(t.body, uint64(v)<<(64-8*form.width))[:len(t.body)+int(form.width)]
}

// advance makes sure that a key follows the last. It compares them in a form whose
// bytes sort as SQLite sorts the values.
func (t *Tree) advance(key []any) error {
	sortable := t.spareKey[:0]
	for i, value := range key {
		switch v := value.(type) {
		case int64:
			sortable = binary.BigEndian.AppendUint64(append(sortable, 1), uint64(v)^1<<63)
		case string:
			sortable = append(sortable, 2)
			for j := range len(v) {
				sortable = append(sortable, 1, v[j])
			}
			sortable = append(sortable, 0)
		default:
			return fmt.Errorf("the key %s.%s is neither an integer nor text", t.name, t.columns[i])
		}
	}
	if bytes.Compare(sortable, t.lastKey) <= 0 {
		return fmt.Errorf("row %d of %s does not follow the last in the order of its key", t.rows+1, t.name)
	}
	t.lastKey, t.spareKey = sortable, t.lastKey
	return nil
}

// appendVarint writes a number below 2^56 in groups of seven bits, the highest first.
func appendVarint(to []byte, n int) []byte {
	for shift := 7 * (varintSize(n) - 1); shift > 0; shift -= 7 {
		to = append(to, byte(n>>shift)|0x80)
	}
	return append(to, byte(n)&0x7f)
}

func varintSize(n int) int { return (bits.Len(uint(n)|1) + 6) / 7 }
