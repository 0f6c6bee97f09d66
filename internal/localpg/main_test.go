//go:build unix

package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// envOwner turns the test binary into a stand-in for the registry, on that directory.
	envOwner = "LOCALPG_TEST_OWNER"
	patience = 2 * time.Minute
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(envOwner); dir != "" {
		if err := own(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// own prints the URL, reports an interrupt, and then drains until its input closes.
func own(dir string) error {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	go func() { fmt.Println(<-interrupted) }()
	server, err := Start(context.Background(), Options{Dir: dir, Settings: unsynced()})
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return server.Stop()
}

// owner is a process running own, in a process group of its own as under a shell.
type owner struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Scanner
}

func startOwner(t *testing.T, dir string) owner {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), must(os.Executable())(t))
	cmd.Env = append(os.Environ(), envOwner+"="+dir, "REGISTRY_ADMIN_TOKEN=a-secret", "PGDATA=/elsewhere")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr = os.Stderr
	o := owner{cmd, must(cmd.StdinPipe())(t), bufio.NewScanner(must(cmd.StdoutPipe())(t))}
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return o
}

func (o owner) line(t *testing.T) string {
	t.Helper()
	if !o.output.Scan() {
		t.Fatal("the owner process ended early")
	}
	return o.output.Text()
}

func (o owner) kill(t *testing.T) {
	t.Helper()
	check(t, o.Process.Kill())
	_ = o.Wait()
}

func (o owner) finish(t *testing.T) {
	t.Helper()
	check(t, o.input.Close())
	check(t, o.Wait())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// openDir returns a short, temporary directory that every account can enter.
func openDir(t *testing.T) string {
	t.Helper()
	dir := must(os.MkdirTemp("/tmp", "localpg-"))(t) //nolint:usetesting // t.TempDir is long, and may be private
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	return dir
}

// unsynced saves seconds a cluster. It matters only in a power cut, not in a kill.
func unsynced() map[string]string { return map[string]string{"fsync": "off"} }

func options(t *testing.T, dir string) Options {
	return Options{Dir: dir, Settings: unsynced(), Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func mustStart(t *testing.T, dir string) *Server {
	t.Helper()
	return stopAtEnd(t, must(Start(t.Context(), options(t, dir)))(t))
}

func stopAtEnd(t *testing.T, server *Server) *Server {
	t.Cleanup(func() { check(t, server.Stop()) })
	return server
}

// programs returns the folder of the PostgreSQL that the tests run.
func programs(t *testing.T) string {
	t.Helper()
	c := must(openCluster(t.Context(), options(t, openDir(t))))(t)
	defer func() { check(t, c.close()) }()
	return must(c.find(t.Context(), sourcesFromEnv(), anyMajor))(t)
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), url))(t)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func ask(t *testing.T, url, sql string) (answer string) {
	t.Helper()
	check(t, connect(t, url).QueryRow(t.Context(), sql).Scan(&answer))
	return answer
}

const note = "héllo, 世界"

func writeNote(t *testing.T, url string) {
	t.Helper()
	must(connect(t, url).Exec(t.Context(), "CREATE TABLE notes AS SELECT '"+note+"' AS note"))(t)
}

func wantNote(t *testing.T, url string) {
	t.Helper()
	if got := ask(t, url, "SELECT note FROM notes"); got != note {
		t.Fatalf("read %q, want %q", got, note)
	}
}

func dataPath(dir string, name ...string) string {
	return filepath.Join(dir, homeName, dataName, filepath.Join(name...))
}

func postmaster(t *testing.T, dir string) int {
	t.Helper()
	pid := (&cluster{home: filepath.Join(dir, homeName)}).recordedPid()
	if pid <= 0 {
		t.Fatal("no PostgreSQL runs in", dir)
	}
	return pid
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
