package localpg

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each case renames something that a real program needs, so that the failure is the real kernel's or loader's.
func TestADownloadThatCannotRunSaysWhyAndWhatToInstall(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ program, needed, instead, mode, cause string }{
		"an old glibc":           {"postgres", "GLIBC_2.17\x00", "GLIBC_9.99\x00", "755", "needs glibc 2.36 or later"},
		"another C library":      {"postgres", "/ld-linux", "/ld-other", "755", "needs the C library glibc"},
		"a missing library":      {"initdb", "libpq.so.5\x00", "libpq.so.0\x00", "755", "the shared library libpq.so.0 is missing"},
		"a folder that is inert": {"pg_ctl", "", "", "644", "noexec"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			from, asked := mirror(t, http.StatusNotFound)
			from.installed, from.system = []string{fakePrograms(t, "13.20")}, system{os: "linux", osRelease: rhel9}
			path, altered := program(downloaded(t, from, asked), tc.program), filepath.Join(openDir(t), "altered")
			original := must(os.ReadFile(path))(t)
			needed, instead := []byte(tc.needed), []byte(tc.instead)
			check(t, os.WriteFile(altered, bytes.ReplaceAll(original, needed, instead), 0o600))
			check(t, os.Remove(path))
			must(run(exec.CommandContext(t.Context(), "install", "-m", tc.mode, altered, path)))(t) // a child, as in fakePrograms

			dir := openDir(t)
			_, err := start(t.Context(), options(t, dir), from, false)
			wantError(t, err, tc.cause, "(PostgreSQL 13 is)", "\n  sudo dnf module install postgresql:16/server\n")
			if text := err.Error(); strings.Contains(text, "could not be downloaded") || strings.Contains(text, envMirror) {
				t.Errorf("the download is blamed: %v", err)
			}

			from.installed = append(from.installed, programs(t))
			writeNote(t, stopAtEnd(t, must(start(t.Context(), options(t, dir), from, false))(t)).URL())
		})
	}
}
