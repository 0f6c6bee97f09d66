//go:build unix

package localpg

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func needRoot(t *testing.T) {
	t.Helper()
	if !isRoot() {
		t.Skip("this is about what happens under root")
	}
	t.Parallel()
}

// Root runs the whole suite a second time, so that one run covers both kinds of user.
func TestAsAnOrdinaryUser(t *testing.T) {
	needRoot(t)
	home := openDir(t)
	user := must(chooseAccount(filepath.Join(home, "absent")))(t)
	check(t, user.give(home))
	binary := filepath.Join(home, "localpg.test") // Go's build folder is private
	copyFile := exec.CommandContext(t.Context(), "install", "-m", "755", must(os.Executable())(t), binary)
	must(run(copyFile))(t)

	cmd := exec.CommandContext(t.Context(), binary, "-test.v")
	cmd.Dir = home
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user.credential}
	cmd.Env = []string{
		"HOME=" + home,
		"PATH=" + programs(t) + ":/usr/bin:/bin",
		envManifest + "=" + string(manifest(t)),
	}
	if out := must(run(cmd))(t); !strings.Contains(out, "--- PASS: TestDataSurvivesAStop") {
		t.Fatalf("the suite did not run:\n%s", out)
	}
}

func TestRootRunsItUnprivileged(t *testing.T) {
	needRoot(t)
	dir := openDir(t)
	check(t, os.Chmod(dir, 0o777))
	url := mustStart(t, dir).URL()
	token := filepath.Join(dir, "admin-token")
	check(t, os.WriteFile(token, []byte("secret"), 0o600))

	conn := connect(t, url)
	asPostgreSQL := func(command string) error {
		_, err := conn.Exec(t.Context(), "COPY (SELECT WHERE false) TO PROGRAM '"+command+"'")
		return err
	}
	check(t, asPostgreSQL(`test "$(id -u)" != 0 && ! id -G | grep -qw 0 && ls `+dir))
	for _, command := range []string{"cat " + token, "rm -f " + token, "touch " + dir + "/url", "touch " + dir + "/postgres/new"} {
		if asPostgreSQL(command) == nil {
			t.Errorf("PostgreSQL's account could run %q", command)
		}
	}
}

func TestRootCanUseADirectoryUnderAPrivateOne(t *testing.T) {
	needRoot(t)
	private := openDir(t)
	check(t, os.Chmod(private, 0o700))
	dir := filepath.Join(private, "registry")
	if runtime.GOOS != "linux" {
		_, err := Start(t.Context(), options(t, dir))
		wantError(t, err, "chmod o+x")
		return
	}

	killed := startOwner(t, dir)
	writeNote(t, killed.line(t))
	killed.kill(t)
	url := mustStart(t, dir).URL()
	pid := postmaster(t, dir)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, "it is back", func() bool { return ping(t.Context(), url) == nil && postmaster(t, dir) != pid })
	wantNote(t, url)
	if mode := must(os.Stat(private))(t).Mode().Perm(); mode != 0o700 {
		t.Errorf("the private folder now has the mode %v", mode)
	}
}

func TestRootRefusesTheWrongOwners(t *testing.T) {
	needRoot(t)
	theirs := openDir(t)
	check(t, must(chooseAccount(dataPath(theirs)))(t).give(theirs))
	_, err := Start(t.Context(), options(t, theirs))
	wantError(t, err, "could replace root's files", "chown root")

	copied := openDir(t)
	check(t, os.MkdirAll(dataPath(copied), 0o700))
	_, err = Start(t.Context(), options(t, copied))
	wantError(t, err, "belongs to root", "chown -R")
}

func TestRootPassesOverProgramsThatOnlyItCanReach(t *testing.T) {
	needRoot(t)
	public, private := fakePrograms(t, "15.1"), fakePrograms(t, "18.1")
	check(t, os.Chmod(private, 0o700))
	if got := must(find(t, sources{installed: []string{private, public}}, anyMajor))(t); got != public {
		t.Errorf("chose %s, want %s", got, public)
	}
}
