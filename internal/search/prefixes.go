package search

// A prefixFilter tells at once that no term begins with some letters. It is a Bloom filter with one
// hash, and forgets nothing. So it may wrongly say yes, which costs only a look-up.
type prefixFilter [1 << 14]uint64

// next is a step of the FNV-1a hash.
func (f *prefixFilter) next(hash uint32, b byte) uint32 { return (hash ^ uint32(b)) * 16777619 }

func (f *prefixFilter) add(term string) {
	var hash uint32
	for i := range len(term) {
		hash = f.next(hash, term[i])
		Set(f[:]).Add(hash >> 12)
	}
}

func (f *prefixFilter) mayHave(prefix []byte) bool {
	var hash uint32
	for _, b := range prefix {
		hash = f.next(hash, b)
	}
	return Set(f[:]).Has(hash >> 12)
}
