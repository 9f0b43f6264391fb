package bulk

import "encoding/binary"

const (
	// The flags of a page's first byte.
	tablePage, indexPage, leafPage = 0x05, 0x02, 0x08

	leafHeader  = 8
	childSize   = 4 // of a page's number, with which an interior page's header ends and its cells begin
	pointerSize = 2
	leastCell   = 4 // a shorter one takes this much all the same
)

// A page of a b-tree has a header, a pointer to each cell, free space, and the cells from last to first.
type page struct {
	bytes    [pageSize]byte
	header   int
	cells    int
	top      int // where the last cell begins
	lastSize int
}

func newPage(leaf, index bool) *page {
	p := &page{header: leafHeader + childSize, top: pageSize}
	if p.bytes[0] = tablePage; index {
		p.bytes[0] = indexPage
	}
	if leaf {
		p.bytes[0], p.header = p.bytes[0]|leafPage, leafHeader
	}
	return p
}

func (p *page) pointersEnd() int { return p.header + pointerSize*p.cells }

func (p *page) fits(cell []byte) bool {
	return p.pointersEnd()+pointerSize+max(len(cell), leastCell) <= p.top
}

func (p *page) add(cell []byte) {
	p.top -= max(len(cell), leastCell)
	p.lastSize = copy(p.bytes[p.top:], cell)
	binary.BigEndian.PutUint16(p.bytes[p.pointersEnd():], uint16(p.top))
	p.cells++
}

// pop takes back the cell that was just added. Its bytes last until the page is sealed.
func (p *page) pop() []byte {
	cell := p.bytes[p.top:][:p.lastSize]
	p.top += max(len(cell), leastCell)
	p.cells--
	return cell
}

func (p *page) setLastChild(number uint32) { binary.BigEndian.PutUint32(p.bytes[leafHeader:], number) }

func (p *page) seal() *[pageSize]byte {
	binary.BigEndian.PutUint16(p.bytes[3:], uint16(p.cells))
	binary.BigEndian.PutUint16(p.bytes[5:], uint16(p.top))
	clear(p.bytes[p.pointersEnd():p.top])
	return &p.bytes
}

func (p *page) empty() { p.cells, p.top = 0, pageSize }
