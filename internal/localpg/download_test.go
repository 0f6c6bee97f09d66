//go:build unix

package localpg

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// Only the publisher's own archive matches a pinned checksum, so no local server
// can give a download that succeeds. These tests cover the request, each refusal,
// and running from the cache that a download leaves. Unpacking is the library's.

// envManifest carries the manifest to a user who can't read the module cache.
const envManifest = "LOCALPG_TEST_MANIFEST"

// manifest returns the library's pinned checksums, as JSON by archive name.
func manifest(t *testing.T) []byte {
	t.Helper()
	if text := os.Getenv(envManifest); text != "" {
		return []byte(text)
	}
	module := must(exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/fergusstrange/embedded-postgres/v2").Output())(t)
	return must(os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "internal", "binaries", "manifest.json")))(t)
}

// mirror returns sources with nothing installed, and the paths that their mirror is asked for.
func mirror(t *testing.T, status int) (sources, chan string) {
	t.Helper()
	asked := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "not the pinned archive")
	}))
	t.Cleanup(server.Close)
	return sources{mirror: server.URL + "/pg", cache: filepath.Join(openDir(t), "cache")}, asked
}

func TestAnAlteredDownloadIsRefused(t *testing.T) {
	t.Parallel()
	from, _ := mirror(t, http.StatusOK)
	dir := openDir(t)
	_, err := start(t.Context(), options(t, dir), from, false)
	wantError(t, err, "SHA-256 mismatch", envMirror)
	for _, entry := range must(os.ReadDir(from.cache))(t) {
		if filepath.Ext(entry.Name()) != ".lock" {
			t.Errorf("%s was kept", entry.Name())
		}
	}
	if exists(dataPath(dir)) {
		t.Error("a cluster was created")
	}
}

func TestAClusterAsksTheMirrorForItsOwnMajor(t *testing.T) {
	t.Parallel()
	from, asked := mirror(t, http.StatusNotFound)
	from.installed = []string{fakePrograms(t, "17.2")}
	_, err := find(t, from, 16)
	wantError(t, err, "made by PostgreSQL 16", "HTTP 404", "--database-url")
	if got := <-asked; !strings.HasPrefix(got, "/pg/16.") || !strings.HasSuffix(got, ".tar.gz") {
		t.Errorf("the mirror was asked for %s", got)
	}
}

// downloaded lays out the cache as the library would under a strict umask, and returns the folder for its programs.
func downloaded(t *testing.T, from sources, asked chan string) string {
	t.Helper()
	_, err := find(t, from, anyMajor)
	wantError(t, err, "HTTP 404")
	archive := path.Base(<-asked)
	var pins map[string]struct{ SHA256 string }
	check(t, json.Unmarshal(manifest(t), &pins))
	name, sum := strings.TrimSuffix(archive, ".tar.gz"), pins[archive].SHA256
	entry := filepath.Join(from.cache, name+"-"+sum[:16])
	bin := filepath.Join(entry, name, "bin")
	check(t, os.MkdirAll(bin, 0o700))
	check(t, os.WriteFile(filepath.Join(entry, ".complete"), []byte(sum), 0o600))
	installed := programs(t)
	for _, name := range programNames {
		check(t, os.Symlink(program(installed, name), program(bin, name)))
	}
	return bin
}

func TestADownloadedBuildRunsWithoutTheNetwork(t *testing.T) {
	t.Parallel()
	from, asked := mirror(t, http.StatusNotFound)
	downloaded(t, from, asked)
	server := stopAtEnd(t, must(start(t.Context(), options(t, openDir(t)), from, false))(t))
	writeNote(t, server.URL())
	wantNote(t, server.URL())
	if len(asked) > 0 {
		t.Errorf("the mirror was asked again, for %s", <-asked)
	}
}
