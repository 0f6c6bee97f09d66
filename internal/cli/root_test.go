package cli

import (
	"context"
	"io"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestAWrongCommandLineExitsWith2(t *testing.T) {
	sh := newShell(t).with("REGISTRY_URL", "http://registry.invalid")
	for line, want := range map[string]string{
		"serch":                     "search",
		"unyank":                    "reinstate",
		"token lst":                 "want one of create, list, revoke",
		"token create ci":           `"scope" not set`,
		"get":                       "Usage: registry get ID [VERSION]",
		"versions a b":              `unexpected argument "b"`,
		"search --nope":             "unknown flag: --nope",
		"search --limit 0":          "use --all",
		"search --limit 5 --all":    "[all limit]",
		"search --url localhost:80": "--url: the registry's URL must be an absolute",
		"audit --since yesterday":   "want a duration",
		"diff missing.json":         `there is no file "missing.json"`,
		"identity add https://i.example --scope read --claim a":               "want KEY=VALUE",
		"identity add https://i.example --scope read --claim a=1 --claim a=2": "given twice",
	} {
		sh.exits(exitUsage, strings.Fields(line)...).notes(want, "--help")
	}
	sh.exits(exitUsage, "grant", "add", "globex", "").notes("SKILL is empty")
}

func TestEveryCommandHasHelp(t *testing.T) {
	sh := newShell(t)
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Short == "" {
			t.Errorf("%s has no summary", cmd.CommandPath())
		}
		sh.ok(append(strings.Fields(cmd.CommandPath())[1:], "--help")...).prints("Usage:\n " + cmd.CommandPath())
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(sh.app().rootCommand())
}

func TestVersion(t *testing.T) {
	sh := newShell(t)
	sh.ok("--version").prints("registry " + buildVersion())
	sh.ok("version").prints("registry " + buildVersion() + " (go1.")
	if got := decoded[map[string]string](sh.ok("--json", "version")); got["version"] != buildVersion() {
		t.Errorf("got %v", got)
	}
}

func TestARegistryThatIsNotRunning(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	sh := newShell(t)
	putFile(t, sh.env["REGISTRY_DATA_DIR"], localURLFile, stopped.URL+"\n")
	for _, command := range []string{"search", "health", "watch"} {
		sh.fails(command).notes("no registry answers at "+stopped.URL, `"registry serve"`)
	}
	sh.with("REGISTRY_URL", stopped.URL).fails("whoami").notes("The URL came from REGISTRY_URL")
}

func TestTheLocalTokenGoesOnlyToItsOwnRegistry(t *testing.T) {
	sh := newShell(t)
	putFile(t, sh.env["REGISTRY_DATA_DIR"], localURLFile, "http://127.0.0.1:8123\n")
	putFile(t, sh.env["REGISTRY_DATA_DIR"], localTokenFile, "local-secret\n")
	for url, want := range map[string]string{
		"http://127.0.0.1:8123": "local-secret", "http://LOCALHOST:8123/": "local-secret",
		"http://127.0.0.1:8124": "", "https://127.0.0.1:8123": "", "http://127.0.0.1:8123/other": "",
		"http://127.0.0.2:8123": "", "http://localhost.example:8123": "",
	} {
		if got, _, err := sh.app().findToken(url); got != want || err != nil {
			t.Errorf("the token for %s is %q, %v, want %q", url, got, err, want)
		}
	}
}

func TestAnInterruptEndsAWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silent, w := io.Pipe()
	defer w.Close()
	a := newShell(t).app()
	a.stdin, a.stdout, a.stderr = silent, io.Discard, io.Discard
	if code := a.run(ctx, []string{"validate"}); code != exitInterrupted {
		t.Errorf("exited with %d, want %d", code, exitInterrupted)
	}
}

func TestTimeFlags(t *testing.T) {
	var at time.Time
	for text, want := range map[string]string{"2026-03-01": "2026-03-01T00:00:00Z", "2026-03-01T09:30:00+02:00": "2026-03-01T07:30:00Z"} {
		if err := (timeFlag{&at, ago}).Set(text); err != nil || formatTime(at) != want {
			t.Errorf("%s gave %v, %v", text, at, err)
		}
	}
	before := time.Now()
	if err := (timeFlag{&at, ago}).Set("2d"); err != nil || at.Before(before.Add(-48*time.Hour)) || at.After(time.Now().Add(-48*time.Hour)) {
		t.Errorf("2d ago is %v, %v", at, err)
	}
	for _, text := range []string{"", "0", "-1h", "5", "d", "999999d", "01/02/2026"} {
		if err := (timeFlag{&at, ahead}).Set(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestTablesAreCutToTheTerminal(t *testing.T) {
	table := "ID  TEXT\na   short\nb   " + strings.Repeat("é", 50) + "\n"
	for width, kept := range map[int]int{40: 35, 10: 29} {
		if got, want := clipLines(table, width), "ID  TEXT\na   short\nb   "+strings.Repeat("é", kept)+"…\n"; got != want {
			t.Errorf("at %d columns: got\n%swant\n%s", width, got, want)
		}
	}
}
