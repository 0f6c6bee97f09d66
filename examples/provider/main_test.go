package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/skillregistry/skill-registry/client"
)

type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w.Result(), nil
}

// The files are what users publish, so their endpoints must be the provider's at its default address.
func TestThePublishedFilesLeadToResults(t *testing.T) {
	p, err := newProvider("http://"+defaultAddr, "right")
	if err != nil {
		t.Fatal(err)
	}
	for file, c := range map[string]struct{ inputs, output string }{
		"skills/word-count.json":  {`{"text": "To be, or not to be"}`, `{"most_frequent":["be","to","not"],"words":6}`},
		"skills/prime-count.json": {`{"below": 1000000}`, `{"primes":78498}`},
	} {
		descriptor, _ := descriptors.ReadFile(file)
		invoker := client.Invoker{Transport: inProcess{p}}
		call := client.Call{Inputs: []byte(c.inputs), Credentials: client.Credentials{APIKey: "right"}}
		if response, err := invoker.Invoke(t.Context(), descriptor, call); err != nil || string(response.Output) != c.output {
			t.Errorf("%s: got %+v, %v; want %s", file, response, err, c.output)
		}
	}
}
