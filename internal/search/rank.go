package search

// A ranker scores documents a segment at a time. Once the page is full, common
// terms can't lift a document onto it by themselves. Their long chunks are then
// only probed for the documents that other terms bring up (MaxScore).
type ranker struct {
	points  [segmentSize]uint32 // all zero between segments
	named   []uint32            // documents with the exact name, ascending
	cursors []cursor
}

// A cursor follows one clause through the segments.
type cursor struct {
	rest   postingList
	chunk  *chunk // nil if the term is absent from the segment
	weight uint32
}

func (c *cursor) ceiling() uint32 { return c.weight * uint32(c.chunk.peak) }

var probeShare = uint32(6)

// rank offers the page every eligible document that could be on it.
func (r *ranker) rank(clauses []clause, eligible Set, page *page) {
	r.cursors = r.cursors[:0]
	for _, c := range clauses {
		r.cursors = append(r.cursors, cursor{rest: c.term.postings, weight: c.weight})
	}
	named := r.named
	var walkedBuffer, probedBuffer [maxClauses + 1]cursor
	for segment := range uint32(len(eligible) / segmentWords) {
		walked, probed := walkedBuffer[:0], probedBuffer[:0]
		var slack uint32 // the most that the probed terms can add
		for i := len(r.cursors) - 1; i >= 0; i-- {
			c := &r.cursors[i]
			if len(c.rest) == 0 || c.rest[0].segment != segment {
				continue
			}
			c.chunk, c.rest = &c.rest[0], c.rest[1:]
			if c.chunk.dense != nil && slack+c.ceiling() < page.floor/8*probeShare {
				probed, slack = append(probed, *c), slack+c.ceiling()
			} else {
				walked = append(walked, *c)
			}
		}
		for _, c := range walked {
			for _, p := range c.chunk.postings {
				r.points[p.offset()] += c.weight * uint32(p.impact())
			}
		}
		base := segment * segmentSize
		finish := func(offset, points uint32) {
			if !eligible.Has(base + offset) {
				return
			}
			left := slack
			for i := len(probed) - 1; i >= 0 && points+left >= page.floor; i-- {
				c := &probed[i]
				points += c.weight * uint32(c.chunk.impactAt(offset))
				left -= c.ceiling()
			}
			if points >= page.floor {
				page.offer(base+offset, points)
			}
		}
		for ; len(named) > 0 && named[0]/segmentSize == segment; named = named[1:] {
			offset := named[0] % segmentSize
			finish(offset, r.points[offset]+exactNamePoints)
			r.points[offset] = 0
		}
		for i := len(walked) - 1; i >= 0; i-- {
			for _, p := range walked[i].chunk.postings {
				points := r.points[p.offset()]
				r.points[p.offset()] = 0
				if points+slack >= page.floor {
					finish(p.offset(), points)
				}
			}
		}
	}
}
