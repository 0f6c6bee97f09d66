package localpg

import (
	"errors"
	"strings"
	"testing"
)

func TestOtherSystemsLoadersAreUnderstood(t *testing.T) {
	for message, want := range map[string]string{
		"postgres: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by libicuuc.so.72)": "a newer libstdc++.so.6, with GLIBCXX_3.4.30",
		"Error loading shared library libicuuc.so.74: No such file or directory (needed by postgres)\n" +
			"Error relocating postgres: u_strToLower_74: symbol not found": "the shared library libicuuc.so.74 is missing",
		"Error relocating /cache/bin/postgres: pwritev2: symbol not found":                              "musl 1.2.4",
		"dyld[412]: Symbol not found: _strchrnul\n  Referenced from: /cache/bin/postgres":               "macOS 15",
		"dyld[412]: Library not loaded: /usr/lib/libz.1.dylib\n  (built for macOS 15.0 which is newer)": "macOS 15",
		"dyld[412]: Library not loaded: '/opt/lib/libssl.3.dylib'":                                      "library /opt/lib/libssl.3.dylib is missing",
		"postgres.exe: exit status 0xc0000135":                                                          "Visual C++ runtime",
		"postgres: signal: illegal instruction":                                                         ": postgres: signal: illegal instruction",
	} {
		err := errors.New(message)
		if got := (&unrunnableError{whyUnrunnable("absent", err), err}).Error(); !strings.Contains(got, want) {
			t.Errorf("%s\ngot %q, want %q", message, got, want)
		}
	}
}
