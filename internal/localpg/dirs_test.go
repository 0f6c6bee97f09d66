package localpg

import (
	"path/filepath"
	"runtime"
	"testing"
)

func TestDataHome(t *testing.T) {
	t.Parallel()
	absolute := t.TempDir()
	for name, tc := range map[string]struct {
		goos string
		root bool
		env  map[string]string
		want string // empty for an error
	}{
		"Linux":                      {"linux", false, map[string]string{"HOME": "/home/ann"}, "/home/ann/.local/share"},
		"XDG_DATA_HOME wins":         {"linux", false, map[string]string{"HOME": "/home/ann", "XDG_DATA_HOME": absolute}, absolute},
		"unless it is relative":      {"linux", false, map[string]string{"HOME": "/home/ann", "XDG_DATA_HOME": "data"}, "/home/ann/.local/share"},
		"macOS":                      {"darwin", false, map[string]string{"HOME": "/Users/ann"}, "/Users/ann/Library/Application Support"},
		"Windows":                    {"windows", false, map[string]string{"LOCALAPPDATA": absolute}, absolute},
		"root stays out of its home": {runtime.GOOS, true, map[string]string{"HOME": "/root"}, "/var/lib"},
		"no home is an error":        {"linux", false, nil, ""},
	} {
		got, err := dataHome(tc.goos, tc.root, func(name string) string { return tc.env[name] })
		if filepath.ToSlash(got) != filepath.ToSlash(tc.want) || (err != nil) != (tc.want == "") {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, tc.want)
		}
	}
}
