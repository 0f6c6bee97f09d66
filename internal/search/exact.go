package search

import (
	"iter"

	"github.com/cespare/xxhash/v2"
)

// exactHash stands in for a whole name, so that the index needn't keep it. A
// publisher who forges a collision gains no more than by taking the name.
func exactHash(exact []byte) uint64 { return xxhash.Sum64(exact) }

// An exactTable finds documents by a hash that many may share. It chains them
// in both directions, so it holds no pointers and removes in constant time.
type exactTable struct {
	first map[uint64]uint32
	links []exactLink // by document
}

type exactLink struct {
	hash           uint64
	previous, next uint32
}

const noDoc = ^uint32(0)

func (t *exactTable) add(doc uint32, hash uint64) {
	next, ok := t.first[hash]
	if ok {
		t.links[next].previous = doc
	} else {
		next = noDoc
	}
	t.links = extend(t.links, int(doc)+1)
	t.links[doc] = exactLink{hash: hash, previous: noDoc, next: next}
	t.first[hash] = doc
}

func (t *exactTable) remove(doc uint32) {
	link := t.links[doc]
	t.links[doc] = exactLink{}
	if link.next != noDoc {
		t.links[link.next].previous = link.previous
	}
	switch {
	case link.previous != noDoc:
		t.links[link.previous].next = link.next
	case link.next != noDoc:
		t.first[link.hash] = link.next
	default:
		delete(t.first, link.hash)
	}
}

func (t *exactTable) find(hash uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		doc, ok := t.first[hash]
		for ok && doc != noDoc && yield(doc) {
			doc = t.links[doc].next
		}
	}
}
