//go:build linux

package overload

import (
	"errors"
	"io"
	"net/http"
	"os"
	"testing"
	"time"
)

func TestStalledClientsAreCutOff(t *testing.T) {
	r := scaled(start, startLarge)(t)
	head := r.from(1).dial()
	_, err := io.WriteString(head, "GET /skills HTTP/1.1\r\n")
	must(t, err)
	t.Parallel() // so that the time passes while other tests run
	must(t, head.SetDeadline(time.Now().Add(patience)))
	if _, err := io.Copy(io.Discard, head); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("an unfinished head was waited for")
	}
	if !*long {
		return
	}
	_, rest := r.from(1).begin(http.MethodGet, "/.well-known/skill-sharing").head()
	upload, _ := r.from(1).stall("/skills/-/validate", 1000)
	got, _ := upload.head()
	got.want(http.StatusBadRequest, "too slowly")
	// That took a minute, which is twice what a stream may stall for.
	if _, err := io.Copy(io.Discard, rest); err == nil {
		t.Error("a stalled stream was kept, or ended as if it were whole")
	}
}
