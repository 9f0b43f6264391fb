package sim

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A shapeTable finds a shape by its demand. It is a hash table with open
// addressing, at most half full. A map would hold every demand a second time, as
// its key, and be the slowest part of reading a trace of many shapes.
type shapeTable []shapeSlot

type shapeSlot struct {
	hash   uint32
	number ShapeID // the id plus 1; 0 in an empty slot
}

// shapeSeed keeps a file from choosing its collisions. Ids do not depend on it.
var shapeSeed = rand.Uint64()

func hashShape(demand Vector, shape Shape) uint32 {
	mix := func(hash, word uint64) uint64 {
		high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
		return high ^ low
	}
	hash := mix(shapeSeed, uint64(shape.Slots)<<32|uint64(shape.Labels))
	for _, amount := range demand {
		hash = mix(hash, uint64(amount))
	}
	return uint32(mix(hash, 0))
}

// shape returns the id of the shape, which it adds if it is new.
func (b *Builder) shape(given Vector, shape Shape) ShapeID {
	w := b.w
	if 2*len(w.Shapes) >= len(b.shapes) {
		b.shapes = b.shapes.doubled()
	}
	demand := b.demand
	clear(demand[copy(demand, given):])
	hash := hashShape(demand, shape)
	for i := hash; ; i++ {
		slot := b.shapes.at(i)
		if slot.number == 0 {
			w.Shapes = push(w.Shapes, shape)
			for _, amount := range demand {
				w.demands = push(w.demands, amount)
			}
			*slot = shapeSlot{hash, ShapeID(len(w.Shapes))}
		}
		if id := slot.number - 1; slot.hash == hash && w.Shapes[id] == shape && slices.Equal(w.Demand(id), demand) {
			return id
		}
	}
}

func (t shapeTable) at(i uint32) *shapeSlot { return &t[int(i)&(len(t)-1)] }

func (t shapeTable) doubled() shapeTable {
	larger := make(shapeTable, max(2*len(t), 64))
	for _, slot := range t {
		if slot.number != 0 {
			i := slot.hash
			for larger.at(i).number != 0 {
				i++
			}
			*larger.at(i) = slot
		}
	}
	return larger
}
