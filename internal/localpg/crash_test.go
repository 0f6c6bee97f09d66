//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestAKilledPostgreSQLIsRestarted(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	server := mustStart(t, dir)
	writeNote(t, server.URL())
	for range 3 {
		pid := postmaster(t, dir)
		check(t, syscall.Kill(pid, syscall.SIGKILL))
		eventually(t, "it is back", func() bool { return ping(t.Context(), server.URL()) == nil && postmaster(t, dir) != pid })
		wantNote(t, server.URL())
	}
}

func TestARestartOutwaitsABusySession(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	server := mustStart(t, dir)
	// Such a session doesn't notice that its server has died, and holds the shared memory.
	const spin = `DO $$ BEGIN WHILE clock_timestamp() < now() + '2s' LOOP END LOOP; END $$`
	session := connect(t, server.URL()).PgConn().Exec(t.Context(), spin)
	pid := postmaster(t, dir)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	check(t, server.Stop())

	writeNote(t, mustStart(t, dir).URL())
	_ = session.Close()
}

func TestItStartsAfterTheRegistryIsKilled(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	killed := startOwner(t, dir)
	writeNote(t, killed.line(t))
	killed.kill(t)
	if _, err := URL(dir); !errors.Is(err, ErrNotRunning) {
		t.Errorf("after the kill, URL returned %v", err)
	}
	if runtime.GOOS == "linux" {
		eventually(t, "the orphan stops by itself", func() bool { return !exists(dataPath(dir, pidName)) })
	}
	wantNote(t, mustStart(t, dir).URL())
}

// abandon leaves dir as a killed registry does where no parent's death is
// signalled: PostgreSQL runs, and the lock is free.
func abandon(t *testing.T, opts Options) (*cluster, *process) {
	t.Helper()
	c := must(openCluster(t.Context(), opts))(t)
	check(t, c.prepare(t.Context(), sourcesFromEnv(), false))
	p := must(c.launch(t.Context()))(t)
	t.Cleanup(func() { check(t, c.stop(t.Context(), p)) })
	check(t, c.lock.Unlock())
	writeNote(t, c.endpoint.url())
	return c, p
}

func TestALiveOrphanIsShutDown(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(openDir(t), strings.Repeat("long", 40))
	old, orphan := abandon(t, options(t, dir))

	wantNote(t, mustStart(t, dir).URL())
	<-orphan.exited
	if orphan.err != nil {
		t.Errorf("the orphan did not end cleanly: %v", orphan.why())
	}
	if exists(old.endpoint.host) {
		t.Errorf("its socket folder %s was left behind", old.endpoint.host)
	}
}

func TestAServerStartedByHandIsLeftAlone(t *testing.T) {
	t.Parallel()
	opts := options(t, openDir(t))
	opts.Settings["cluster_name"] = "rescue"
	byHand, _ := abandon(t, opts)

	server, err := Start(t.Context(), options(t, opts.Dir))
	if err == nil {
		stopAtEnd(t, server)
	}
	wantError(t, err, `lock file "postmaster.pid" already exists`)
	wantNote(t, byHand.endpoint.url())
}

// After a reboot, the number in the pid file can be any process's.
func TestAStrangerWithTheOldPidIsNotSignalled(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	old, p := abandon(t, options(t, dir))
	check(t, p.os.Kill())
	<-p.exited

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stranger := old.command(ctx, "/bin/sleep", "600")
	stranger.SysProcAttr = &syscall.SysProcAttr{Credential: old.account.credential}
	check(t, stranger.Start())
	for _, file := range []string{dataPath(dir, pidName), old.path(socketName, socketFile+".lock")} {
		_, rest, _ := strings.Cut(string(must(os.ReadFile(file))(t)), "\n")
		check(t, os.WriteFile(file, []byte(strconv.Itoa(stranger.Process.Pid)+"\n"+rest), 0o600))
	}

	wantNote(t, mustStart(t, dir).URL())
	cancel()
	wantError(t, stranger.Wait(), "signal: killed") // by cancel, and not interrupted earlier
}

func TestAnInterruptedCreationIsRetried(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	staged := func(name string) []string {
		return must(filepath.Glob(filepath.Join(dir, homeName, stagingPrefix+"*", name)))(t)
	}
	killed := startOwner(t, dir)
	eventually(t, "initdb is under way", func() bool { return len(staged("PG_VERSION")) > 0 || exists(dataPath(dir)) })
	killed.kill(t)
	// What a power cut leaves, with no chance for initdb to tidy up.
	torn := filepath.Join(dir, homeName, stagingPrefix+"torn")
	check(t, os.Mkdir(torn, 0o700))
	check(t, os.WriteFile(filepath.Join(torn, "PG_VERSION"), []byte("1"), 0o600))
	unfinished := !exists(dataPath(dir))

	writeNote(t, mustStart(t, dir).URL())
	if unfinished && exists(torn) {
		t.Error("the torn attempt was left behind")
	}
}

func TestCtrlCLeavesItUpWhileTheRegistryDrains(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	registry := startOwner(t, dir)
	session := connect(t, registry.line(t))

	// A terminal signals the whole foreground process group.
	check(t, syscall.Kill(-registry.Process.Pid, syscall.SIGINT))
	if got := registry.line(t); got != os.Interrupt.String() {
		t.Fatalf("the registry printed %q", got)
	}
	must(session.Exec(t.Context(), "SELECT pg_sleep(0.5)"))(t)

	registry.finish(t)
	if exists(dataPath(dir, pidName)) {
		t.Error("PostgreSQL outlived the registry")
	}
}

func TestPostgreSQLDoesNotInheritSecrets(t *testing.T) {
	t.Parallel()
	registry := startOwner(t, openDir(t))
	url := registry.line(t)
	must(connect(t, url).Exec(t.Context(), "CREATE TABLE environment (line text); COPY environment FROM PROGRAM 'env'"))(t)
	for prefix, want := range map[string]string{"TZ=": "1", "REGISTRY_": "0"} {
		if got := ask(t, url, fmt.Sprintf("SELECT count(*)::text FROM environment WHERE starts_with(line, '%s')", prefix)); got != want {
			t.Errorf("%s variables start with %s, want %s", got, prefix, want)
		}
	}
	registry.finish(t)
}
