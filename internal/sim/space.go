package sim

import "math"

// A Space is what is free on one node.
//
// GPUs are devices. A demand takes its whole GPUs for itself, and its fraction
// from a single device, which it may share with other fractions.
type Space struct {
	free   Vector
	closed bool     // the node takes no new work
	idle   Amount   // GPUs that hold nothing
	shared []Amount // what is left of device i+1; Unit if that number is not in use
}

// NewSpace returns the space of an empty node.
func NewSpace(capacity Vector) Space {
	return Space{free: append(Vector(nil), capacity...), idle: capacity[GPU] / Unit}
}

// Free returns the free amount of each resource. Do not write to it.
func (s *Space) Free() Vector { return s.free }

// Closed says that the node is down or draining, and has Room for nothing
// whatever is Free.
func (s *Space) Closed() bool { return s.closed }

// Set makes s a copy of other, reusing its own memory.
func (s *Space) Set(other *Space) {
	s.free = append(s.free[:0], other.free...)
	s.shared = append(s.shared[:0], other.shared...)
	s.idle, s.closed = other.idle, other.closed
}

// LargestGPU returns the largest demand for GPUs that fits. On a closed node it is
// negative, as not even no demand fits.
func (s *Space) LargestGPU() Amount {
	if s.closed {
		return -1
	}
	var fraction Amount
	for _, left := range s.shared {
		fraction = max(fraction, left%Unit)
	}
	return s.idle*Unit + fraction
}

// IdleGPUs counts the devices that hold nothing.
func (s *Space) IdleGPUs() int { return int(s.idle) }

// SharedGPUs returns what is left of each device that holds fractions, by its
// number less 1. A whole Unit marks a number that is not in use.
func (s *Space) SharedGPUs() []Amount { return s.shared }

// Fits says whether there is Room for one slot of the demand, without dividing.
func (s *Space) Fits(demand Vector) bool {
	for r, amount := range demand {
		if amount > s.free[r] {
			return false
		}
	}
	return !s.closed && (demand[GPU] == 0 || s.gpuRoom(demand[GPU]/Unit, demand[GPU]%Unit) > 0)
}

// Room returns how many slots of the demand fit.
func (s *Space) Room(demand Vector) int32 {
	if s.closed {
		return 0
	}
	room := Amount(math.MaxInt32)
	for r, amount := range demand {
		if amount > s.free[r] {
			return 0
		}
		if amount > 0 {
			room = min(room, s.free[r]/amount)
		}
	}
	if demand[GPU] > 0 {
		room = min(room, s.gpuRoom(demand[GPU]/Unit, demand[GPU]%Unit))
	}
	return int32(room)
}

func (s *Space) gpuRoom(whole, fraction Amount) Amount {
	room := Amount(math.MaxInt32)
	if whole > 0 {
		room = s.idle / whole
	}
	if fraction > 0 {
		// k slots leave idle − k×whole devices to open for their fractions.
		perDevice := Unit / fraction
		places := s.idle * perDevice
		for _, left := range s.shared {
			places += left % Unit / fraction
		}
		room = min(room, places/(1+whole*perDevice))
	}
	return room
}

// Fill takes the slice's slots, which must fit, and appends what it took to
// taken: the slice itself, or a part of it for each device if the demand has a
// fraction of a GPU. Unless the slice names a device, each fraction goes to the
// fullest one that holds it.
func (s *Space) Fill(demand Vector, slice Slice, taken []Slice) []Slice {
	fraction := demand[GPU] % Unit
	if fraction == 0 || slice.Device != 0 {
		s.Take(demand, slice)
		return append(taken, slice)
	}
	for slice.Slots > 0 {
		part := Slice{Node: slice.Node, Device: s.tightestDevice(fraction)}
		part.Slots = int32(min(Amount(slice.Slots), s.leftOn(part.Device)/fraction))
		s.Take(demand, part)
		taken = append(taken, part)
		slice.Slots -= part.Slots
	}
	return taken
}

// Take holds a slice that Fill returned, on another copy of the node's space.
func (s *Space) Take(demand Vector, slice Slice) { s.add(demand, -Amount(slice.Slots), slice.Device) }

// Give frees a slice that was taken.
func (s *Space) Give(demand Vector, slice Slice) { s.add(demand, Amount(slice.Slots), slice.Device) }

func (s *Space) add(demand Vector, slots Amount, device int32) {
	for r, amount := range demand {
		s.free[r] += amount * slots
	}
	s.idle += demand[GPU] / Unit * slots
	if device == 0 {
		return
	}
	for len(s.shared) < int(device) {
		s.shared = append(s.shared, Unit)
	}
	left := &s.shared[device-1]
	s.idle -= *left / Unit
	*left += demand[GPU] % Unit * slots
	s.idle += *left / Unit
}

func (s *Space) leftOn(device int32) Amount {
	if int(device) > len(s.shared) {
		return Unit
	}
	return s.shared[device-1]
}

func (s *Space) tightestDevice(fraction Amount) int32 {
	tightest := int32(len(s.shared) + 1)
	for i := len(s.shared) - 1; i >= 0; i-- {
		if left := s.shared[i]; left >= fraction && left <= s.leftOn(tightest) {
			tightest = int32(i + 1)
		}
	}
	return tightest
}
