package gate

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
)

const (
	// gzipFrom is the size below which a reply fits a packet or two anyway.
	gzipFrom = 2 << 10
	// lengthFrom is the size below which net/http adds Content-Length itself. That leaves a
	// descriptor's reply with eight headers, and a ninth would make their map grow.
	lengthFrom = 2 << 10
	// slowFrom is the size from which a client could keep a reply waiting.
	slowFrom = 64 << 10
	// A stream ends if its client takes longer than chunkTimeout over one chunk, or streamTimeout over all.
	chunkTimeout  = 30 * time.Second
	streamTimeout = 30 * time.Minute
)

// Header values are shared between replies, which saves an allocation each. Nothing changes them.
var (
	// JSON is the Content-Type of the API.
	JSON = []string{"application/json"}

	noStore        = []string{"no-store"}
	revalidate     = []string{"no-cache"}
	privateToOne   = []string{"private, no-cache"}
	varies         = []string{"Accept-Encoding, Authorization, Origin, X-API-Key"}
	gzipped        = []string{"gzip"}
	gzipWriters    = sync.Pool{New: func() any { w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed); return w }}
	compressedBody = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// ETag names a reply by a hash of its content. Anything else, such as a revision, would tell a
// caller that something it can't see has changed.
func ETag(hash uint64) string { return `"` + strconv.FormatUint(hash, 36) + `"` }

// Send answers with a whole body. A 200 to a read gets an ETag, unless it has one, and may become a 304.
func (x *Exchange) Send(status int, contentType []string, body []byte) error {
	if err := x.makeRoom(len(body)); err != nil {
		return err
	}
	h := x.Writer.Header()
	compress := len(body) >= gzipFrom && acceptsGzip(x.Request)
	if status == http.StatusOK && x.isRead() {
		if h["Etag"] == nil {
			h["Etag"] = []string{ETag(xxhash.Sum64(body))}
		}
		if x.notModified(compress) {
			return nil
		}
	} else {
		h["Cache-Control"] = noStore
	}
	if compress {
		buf, _ := compressedBody.Get().(*bytes.Buffer)
		defer compressedBody.Put(buf)
		buf.Reset()
		zw, _ := gzipWriters.Get().(*gzip.Writer)
		zw.Reset(buf)
		_, _ = zw.Write(body) // a buffer can't fail
		_ = zw.Close()
		gzipWriters.Put(zw)
		body, h["Content-Encoding"] = buf.Bytes(), gzipped
	}
	if status != http.StatusNoContent {
		h["Content-Type"] = contentType
	}
	if len(body) >= lengthFrom {
		h["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	x.Writer.WriteHeader(status)
	_, _ = x.Writer.Write(body) // a client that has gone can't be told
	return nil
}

// makeRoom counts a reply that its client could leave waiting in memory.
func (x *Exchange) makeRoom(size int) error {
	x.endBatchTurn()
	switch {
	case size < slowFrom:
		x.leave()
		return nil
	case !x.isRead():
		// What was done must be told. The client is refused further uploads until it has read this.
		x.bytes().adjust(size)
		return nil
	}
	if err := x.moveTo(x.gate.transfers); err != nil {
		return err
	}
	// Or else a reply beyond a client's whole share could never be had.
	return x.bytes().grow(min(size, x.gate.memory.perClient))
}

// Stream answers a read with what write produces, which should come in chunks of tens of kilobytes.
// If write fails part-way, the connection is cut, so that the client can't take a part for the whole.
func (x *Exchange) Stream(etag func() (string, error), write func(io.Writer) error) error {
	if err := x.moveTo(x.gate.transfers); err != nil {
		return err
	}
	x.gate.turns <- struct{}{}
	defer func() { <-x.gate.turns }()
	tag, err := etag()
	if err != nil {
		return err
	}
	h, compress := x.Writer.Header(), acceptsGzip(x.Request)
	if h["Etag"] = []string{tag}; x.notModified(compress) {
		return nil
	}
	h["Content-Type"] = JSON
	var w io.Writer = &pacedWriter{x.Writer, x.gate.turns, time.Now().Add(streamTimeout)}
	finish := func() error { return nil }
	if compress {
		// This level keeps no window between chunks, so a stalled stream holds almost no memory.
		zw, _ := gzip.NewWriterLevel(w, gzip.StatelessCompression)
		h["Content-Encoding"], w, finish = gzipped, zw, zw.Close
	}
	x.Writer.WriteHeader(http.StatusOK)
	if x.Request.Method != http.MethodHead && (write(w) != nil || finish() != nil) {
		panic(http.ErrAbortHandler)
	}
	return nil
}

// A pacedWriter gives up its stream's turn while it waits for the client.
type pacedWriter struct {
	w     http.ResponseWriter
	turns chan struct{}
	end   time.Time
}

func (p *pacedWriter) Write(chunk []byte) (int, error) {
	<-p.turns
	defer func() { p.turns <- struct{}{} }()
	_ = http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(min(chunkTimeout, time.Until(p.end)))) // a test's recorder has none
	return p.w.Write(chunk)
}

func (x *Exchange) isRead() bool {
	return x.Request.Method == http.MethodGet || x.Request.Method == http.MethodHead
}

// notModified sets the headers for caches, and answers 304 if the client has the reply's ETag.
// No cache may reuse a reply unchecked, and no shared one may keep an authenticated reply.
func (x *Exchange) notModified(compressed bool) bool {
	h := x.Writer.Header()
	etag := h["Etag"][0]
	h["Vary"] = append(varies[:1:1], h["Vary"]...)
	if compressed {
		h["Etag"] = []string{"W/" + etag}
	}
	switch {
	case h["Cache-Control"] != nil:
	case x.Session.Anonymous():
		h["Cache-Control"] = revalidate
	default:
		h["Cache-Control"] = privateToOne
	}
	for _, list := range x.Request.Header["If-None-Match"] {
		for candidate := range strings.SplitSeq(list, ",") {
			if candidate = strings.TrimSpace(candidate); candidate == "*" || strings.TrimPrefix(candidate, "W/") == etag {
				x.Writer.WriteHeader(http.StatusNotModified)
				return true
			}
		}
	}
	return false
}

func acceptsGzip(r *http.Request) bool {
	for _, list := range r.Header["Accept-Encoding"] {
		for offer := range strings.SplitSeq(list, ",") {
			if name, quality, weighted := strings.Cut(offer, ";"); strings.EqualFold(strings.TrimSpace(name), "gzip") {
				return !weighted || strings.ContainsAny(quality, "123456789")
			}
		}
	}
	return false
}
