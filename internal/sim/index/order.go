package index

import (
	"math/bits"
	"slices"
)

// Order returns the indexes of the keys, from that of the lowest key to that of
// the highest. Equal keys keep their order. It is a radix sort, and takes linear time.
func Order[K ~int64](keys []K) []int32 {
	order := make([]int32, len(keys))
	for i := range order {
		order[i] = int32(i)
	}
	if !slices.IsSorted(keys) {
		radixSort(keys, order, make([]int32, len(keys)))
	}
	return order
}

// radixSort deals the items into buckets of equal width, a few to each if the keys
// are evenly spread, and then sorts each bucket.
func radixSort[K ~int64](keys []K, items, scratch []int32) {
	if len(items) <= 32 {
		insertionSort(keys, items)
		return
	}
	low, high := keys[items[0]], keys[items[0]]
	for _, item := range items {
		low, high = min(low, keys[item]), max(high, keys[item])
	}
	if low == high {
		return
	}
	shift := max(bits.Len64(uint64(high-low))-bits.Len(uint(len(items)/2)), 0)
	places := make([]int32, uint64(high-low)>>shift+2) // by bucket: where its next item goes
	for _, item := range items {
		places[uint64(keys[item]-low)>>shift+1]++
	}
	for bucket := range len(places) - 1 {
		places[bucket+1] += places[bucket]
	}
	for _, item := range items {
		place := &places[uint64(keys[item]-low)>>shift]
		scratch[*place] = item
		*place++
	}
	copy(items, scratch)
	var from int32
	for _, to := range places {
		if to-from > 1 {
			radixSort(keys, items[from:to], scratch)
		}
		from = to
	}
}

func insertionSort[K ~int64](keys []K, items []int32) {
	for i, item := range items {
		for key := keys[item]; i > 0 && keys[items[i-1]] > key; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}
