package sim

import (
	"encoding/binary"
	"encoding/gob"
	"slices"
)

// packedRows is how many items of a long list are packed at a time.
const packedRows = 1 << 13

// A longList is packed in pieces, and each piece by columns, as the differences between
// neighbours. That needs no buffer of the list's size, and compresses far better than gob.
type longList interface {
	length() int
	write(*gob.Encoder) error
	read(from *gob.Decoder, length, bytesLeft int) error
}

type listOf[T any] struct {
	items *[]T
	row   func(*columns, *T) // passes each field through number
}

// asLong returns the part as a longList, or nil if lists of its kind stay short.
func asLong(part any) longList {
	switch items := part.(type) {
	case *[]Job:
		return listOf[Job]{items, jobRow}
	case *[]Task:
		return listOf[Task]{items, taskRow}
	case *[]Placement:
		return listOf[Placement]{items, placementRow}
	case *[]TaskID:
		return listOf[TaskID]{items, number[TaskID]}
	case *[]int32:
		return listOf[int32]{items, number[int32]}
	case *[]uint32:
		return listOf[uint32]{items, number[uint32]}
	case *column[Time]:
		return listOf[Maybe[Time]]{(*[]Maybe[Time])(items), maybe[Time]}
	case *column[Amount]:
		return listOf[Maybe[Amount]]{(*[]Maybe[Amount])(items), maybe[Amount]}
	}
	return nil
}

func jobRow(c *columns, j *Job) {
	number(c, &j.Submit)
	maybe(c, &j.Deadline)
	number(c, &j.Priority)
	number(c, &j.User)
	number(c, &j.Queue)
}

func taskRow(c *columns, t *Task) {
	number(c, &t.Submit)
	number(c, &t.Duration)
	number(c, &t.Estimate)
	number(c, &t.Limit)
	number(c, &t.Job)
	number(c, &t.Shape)
	number(c, &t.Instances)
}

func placementRow(c *columns, p *Placement) {
	number(c, &p.Start)
	number(c, &p.End)
	number(c, &p.Task)
	number(c, &p.Instance)
	number(c, &p.Node)
	number(c, &p.Slots)
	number(c, &p.Device)
	number(c, &p.Ending)
}

func (l listOf[T]) length() int { return len(*l.items) }

func (l listOf[T]) write(to *gob.Encoder) error {
	c := &columns{}
	for piece := range slices.Chunk(*l.items, packedRows) {
		l.pass(c, piece)
		if err := to.Encode(&c.bytes); err != nil {
			return err
		}
		for i := range c.bytes {
			c.bytes[i] = c.bytes[i][:0]
		}
	}
	return nil
}

func (l listOf[T]) read(from *gob.Decoder, length, bytesLeft int) error {
	if length < 0 || length > bytesLeft {
		return errPacking
	}
	c := &columns{reading: true}
	*l.items = make([]T, length)
	for piece := range slices.Chunk(*l.items, packedRows) {
		if err := from.Decode(&c.bytes); err != nil {
			return err
		}
		if l.pass(c, piece); c.damaged {
			return errPacking
		}
	}
	return nil
}

func (l listOf[T]) pass(c *columns, piece []T) {
	for i := range piece {
		c.next = 0
		l.row(c, &piece[i])
	}
}

// columns holds a piece of a list, by field.
type columns struct {
	reading bool
	damaged bool
	next    int
	last    [mostFields]int64
	bytes   [mostFields][]byte
}

const mostFields = 8

// number writes the next field of a row, or reads it.
func number[N ~uint8 | ~int32 | ~uint32 | ~int64](c *columns, n *N) {
	last, bytes := &c.last[c.next], &c.bytes[c.next]
	if c.next++; c.reading {
		difference, size := binary.Varint(*bytes)
		if size <= 0 {
			c.damaged, size = true, 0
		}
		*bytes, *n = (*bytes)[size:], N(*last+difference)
	} else {
		*bytes = binary.AppendVarint(*bytes, int64(*n)-*last)
	}
	*last = int64(*n)
}

func maybe[N ~int64](c *columns, m *Maybe[N]) {
	var known uint8
	if m.Known {
		known = 1
	}
	if number(c, &known); c.reading {
		m.Known = known == 1
	}
	number(c, &m.Value)
}
