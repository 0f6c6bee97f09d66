package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
)

func startProvider(t *testing.T) string {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	var err error
	if server.Config.Handler, err = newProvider("http://"+server.Listener.Addr().String(), "right"); err != nil {
		t.Fatal(err)
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func fetch(t *testing.T, method, url, body string) (int, []byte) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, reply
}

func TestFromTheIndexToAResult(t *testing.T) {
	base := startProvider(t)
	for capability, c := range map[string]struct{ inputs, output string }{
		"api":  {`{"text": "To be, or not to be"}`, `{"most_frequent":["be","to","not"],"words":6}`},
		"task": {`{"below": 1000000}`, `{"primes":78498}`},
	} {
		_, text := fetch(t, "GET", base+indexPath+"?type="+capability, "")
		index, err := skill.Standard.ParseIndex(text)
		if err != nil || len(index.Skills) != 1 {
			t.Fatalf("the index of %s is %s: %v", capability, text, err)
		}
		_, descriptor := fetch(t, "GET", index.Skills[0].DescriptorURL, "")
		call := client.Call{Inputs: []byte(c.inputs), Credentials: client.Credentials{APIKey: "right"}}
		if response, err := new(client.Invoker).Invoke(t.Context(), descriptor, call); err != nil || string(response.Output) != c.output {
			t.Errorf("%s: got %+v, %v; want %s", capability, response, err, c.output)
		}
	}
	for query, want := range map[string]int{"": 2, "?type=plugin": 0} {
		_, text := fetch(t, "GET", base+indexPath+query, "")
		if index, err := skill.Standard.ParseIndex(text); err != nil || len(index.Skills) != want {
			t.Errorf("the index for %q is %s: %v", query, text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	base := startProvider(t)
	_, descriptor := fetch(t, "GET", base+"/skills/prime-count", "")
	call := client.Call{Inputs: []byte(`{"below": 10}`), Credentials: client.Credentials{APIKey: "wrong"}}
	if _, err := new(client.Invoker).Invoke(t.Context(), descriptor, call); !errors.Is(err, skill.CodeAuthRequired) {
		t.Errorf("a wrong key gives %v", err)
	}
	const head = `{"caller": {"id": "a", "type": "agent"}, "skill_id": "example/word-count", "inputs": `
	for _, c := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"GET", indexPath + "?type=other", "", 400, "/type"},
		{"GET", "/jobs/any/result", "", 401, "AUTH_REQUIRED"},
		{"POST", "/word-count", `{}`, 400, "/caller"},
		{"POST", "/word-count", head + `{"text": 1}}`, 400, "/inputs/text"},
		{"POST", "/word-count", head + `{"text": "", "top": -1}}`, 400, "/inputs/top"},
	} {
		if status, reply := fetch(t, c.method, base+c.path, c.body); status != c.status || !strings.Contains(string(reply), c.want) {
			t.Errorf("%s %s %s gives %d %s", c.method, c.path, c.body, status, reply)
		}
	}
}
