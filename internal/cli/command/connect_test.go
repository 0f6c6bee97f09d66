package command

import (
	"path/filepath"
	"testing"
)

func TestTheLocalTokenGoesOnlyToItsOwnRegistry(t *testing.T) {
	dir := t.TempDir()
	for name, line := range map[string]string{LocalURLFile: "http://127.0.0.1:8123", LocalTokenFile: "local-secret"} {
		if err := SaveSecret(filepath.Join(dir, name), line); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"REGISTRY_DATA_DIR": dir, "REGISTRY_CONFIG_DIR": t.TempDir()}
	a := &App{Getenv: func(name string) string { return env[name] }}
	for url, want := range map[string]string{
		"http://127.0.0.1:8123": "local-secret", "http://LOCALHOST:8123/": "local-secret",
		"http://127.0.0.1:8124": "", "https://127.0.0.1:8123": "", "http://127.0.0.1:8123/other": "",
		"http://127.0.0.2:8123": "", "http://localhost.example:8123": "",
	} {
		if got, _, err := a.findToken(url); got != want || err != nil {
			t.Errorf("the token for %s is %q, %v, want %q", url, got, err, want)
		}
	}
}
