package search

import (
	"math/bits"
	"strings"
)

const (
	// nearestCount is how many documents match by meaning alone. It is a number and not a threshold,
	// because even nonsense is fairly near to something.
	nearestCount = 10
	// wordWeight is what a word score of 1 counts for, beside a cosine.
	wordWeight = 0.07
)

// An Embedding is a document's vector, and when it was stored.
type Embedding struct {
	Vector   Vector
	StoredAt int64
}

// PackVectors moves the vectors of one page of a table side by side, and reports whether there was such
// a page. A search reads every vector, so its time is the memory's, which is twice as quick in order.
func PackVectors(vectors *Table[Embedding], page int, shared bool) bool {
	if page >= len(vectors.pages) {
		return false
	}
	embeddings, parts := vectors.writable(page, shared), make([]string, pageLength)
	for i, e := range embeddings {
		parts[i] = string(e.Vector)
	}
	block := strings.Join(parts, "")
	for i, part := range parts {
		embeddings[i].Vector, block = Vector(block[:len(part)]), block[len(part):]
	}
	return true
}

// A Meaning is a query's vector, with what the first page of its search assumed about word matches
// that had no vector yet. Later pages assume the same, so no match moves when its vector arrives.
type Meaning struct {
	Vector Vector
	// Until is 0 if every word match had a vector. Otherwise those stored after it count as missing.
	Until int64
	// Slope turns the word points of a match without a vector into the cosine that it is given.
	Slope float32
}

// A blender holds the working memory of a hybrid search.
type blender struct {
	points  []uint32 // each document's word points
	waiting []uint32 // the word matches without a vector
	nearest page
}

// RunHybrid is Run with meaning. The word matches, and the nearest of the other documents, are ordered
// by their cosine plus a weight times their word score. On a first page, it fills in the rest of m.
func (p *Plan) RunHybrid(vectors Table[Embedding], m *Meaning) Result {
	q, b := &p.query, &p.blender
	result := p.match()
	b.addWordPoints(p.clauses, len(q.Scope.visible)*64)
	b.waiting = b.waiting[:0]
	b.nearest.reset(p.docs, nearestCount, nil)
	p.page.reset(p.docs, q.Limit, q.After)
	for _, doc := range p.named {
		b.points[doc] += exactNamePoints
	}
	offer := func(doc uint32, cosine float32) {
		if points := p.blend(doc, cosine); points >= p.page.floor {
			p.page.offer(doc, points)
		}
	}
	var (
		bestCosine float32
		bestPoints uint32 = 1
		newest     int64  = 1
	)
	for i, word := range q.Scope.visible {
		if q.Filter != nil {
			word &= q.Filter.word(i)
		}
		for ; word != 0; word &= word - 1 {
			const lookAhead = 4
			doc := uint32(i*64 + bits.TrailingZeros64(word)) //nolint:gosec // document numbers are uint32
			e, byWords := vectors.At(doc), p.matches.Has(doc)
			bestPoints = max(bestPoints, b.points[doc]%exactNamePoints)
			if len(e.Vector) != len(m.Vector) || byWords && m.Until != 0 && e.StoredAt > m.Until {
				if byWords {
					b.waiting = append(b.waiting, doc)
				}
				continue
			}
			cosine := m.Vector.cosine(e.Vector, vectors.At(doc+lookAhead).Vector)
			if bestCosine = max(bestCosine, cosine); byWords {
				newest = max(newest, e.StoredAt)
				offer(doc, cosine)
			} else if points := cosinePoints(cosine); points >= b.nearest.floor {
				b.nearest.offer(doc, points)
			}
		}
	}
	// So that it isn't buried, the best word match is taken to be as near as the nearest document, and the others in proportion.
	if q.After == nil && len(b.waiting) > 0 {
		m.Until, m.Slope = newest, bestCosine/float32(bestPoints)
	}
	for _, doc := range b.waiting {
		offer(doc, max(0, min(1, m.Slope*float32(b.points[doc]%exactNamePoints))))
	}
	for _, hit := range b.nearest.hits() {
		result.Nearest = append(result.Nearest, hit.Doc)
		offer(hit.Doc, m.Vector.cosine(vectors.At(hit.Doc).Vector, ""))
	}
	result.Total += len(result.Nearest)
	result.Hits = p.page.hits()
	return result
}

func (b *blender) addWordPoints(clauses []clause, docs int) {
	b.points = extend(b.points[:0], docs)
	for _, c := range clauses {
		for i := range c.postings {
			chunk := &c.postings[i]
			points := b.points[chunk.segment*segmentSize:][:segmentSize]
			for _, p := range chunk.postings {
				points[p.offset()] += c.weight * uint32(p.impact())
			}
		}
	}
}

// cosinePoints is never 0, which no page takes.
func cosinePoints(cosine float32) uint32 { return 1 + uint32((cosine+1)*(pointsPerScore/wordWeight)) }

// blend keeps an exact id first, and exact names next.
func (p *Plan) blend(doc uint32, cosine float32) uint32 {
	if doc == p.identified {
		return exactIDPoints
	}
	points := p.blender.points[doc]
	return min(points+cosinePoints(cosine), (points/exactNamePoints+1)*exactNamePoints-1)
}

// Sentence returns what a model reads of a skill: its name in words, its description and the names of its inputs.
func (t Text) Sentence() string {
	const mostBytes = 1500 // models read a few hundred tokens, and take longer with each
	names := make([]string, len(t.Inputs))
	for i, input := range t.Inputs {
		names[i] = spaced(input.Name)
	}
	text := spaced(t.Name) + ". " + t.Description + " " + strings.Join(names, ", ")
	return strings.ToValidUTF8(text[:min(len(text), mostBytes)], "")
}

// spaced turns getStockPrice or get_stock.price into three words.
func spaced(name string) string {
	var out strings.Builder
	previous := classOther
	for i := 0; i < len(name); {
		class, size := classAt(name, i)
		if class == classUpper && previous != classOther && startsPart(previous, class, name[i+size:]) {
			out.WriteByte(' ')
		}
		if strings.IndexByte("_-./:", name[i]) >= 0 {
			out.WriteByte(' ')
		} else {
			out.WriteString(name[i : i+size])
		}
		previous, i = class, i+size
	}
	return out.String()
}
