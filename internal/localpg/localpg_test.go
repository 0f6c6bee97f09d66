//go:build unix

package localpg

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestDataSurvivesAStop(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(openDir(t), "new", "folder")
	ctx, cancel := context.WithCancel(t.Context())
	first := stopAtEnd(t, must(Start(ctx, options(t, dir)))(t))
	cancel() // which bounds only the start
	writeNote(t, first.URL())
	check(t, first.Stop())
	if exists(dataPath(dir, pidName)) || ping(t.Context(), first.URL()) == nil {
		t.Fatal("PostgreSQL did not shut down cleanly")
	}
	wantNote(t, mustStart(t, dir).URL())
}

func TestItIsDurableAndPrivateWhateverItsFilesSay(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	first := stopAtEnd(t, must(Start(t.Context(), Options{Dir: dir}))(t))
	for _, sql := range []string{"ALTER SYSTEM SET fsync = off", "ALTER SYSTEM SET listen_addresses = 'localhost'"} {
		must(connect(t, first.URL()).Exec(t.Context(), sql))(t)
	}
	check(t, first.Stop())

	server := stopAtEnd(t, must(Start(t.Context(), Options{Dir: dir}))(t))
	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "data_checksums": "on", "server_encoding": "UTF8", "listen_addresses": "",
	} {
		if got := ask(t, server.URL(), "SHOW "+setting); got != want {
			t.Errorf("%s is %q, want %q", setting, got, want)
		}
	}
	socketDir := must(pgconn.ParseConfig(server.URL()))(t).Host
	for _, path := range []string{socketDir, filepath.Join(socketDir, socketFile), dataPath(dir), filepath.Join(dir, homeName, urlName)} {
		if mode := must(os.Stat(path))(t).Mode(); mode&0o077 != 0 {
			t.Errorf("%s is open to others: %v", path, mode)
		}
	}
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]string{
		"spaces and signs":      `my "dätä" 100% a+b&c=$d'`,
		"a comma":               "one,two",
		"too long for a socket": strings.Repeat("long", 40),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(openDir(t), folder)
			server := mustStart(t, dir)
			writeNote(t, server.URL())
			wantNote(t, must(URL(dir))(t))

			socketDir := must(pgconn.ParseConfig(server.URL()))(t).Host
			if mode := must(os.Stat(socketDir))(t).Mode(); mode&0o077 != 0 {
				t.Errorf("%s is open to others: %v", socketDir, mode)
			}
			check(t, server.Stop())
			if !strings.HasPrefix(socketDir, dir) && exists(socketDir) {
				t.Errorf("%s was left behind", socketDir)
			}
		})
	}
}

func TestARelativeDirectory(t *testing.T) {
	parent := openDir(t)
	t.Chdir(parent)
	server := mustStart(t, "data")
	t.Chdir("/")
	writeNote(t, server.URL())
	wantNote(t, must(URL(filepath.Join(parent, "data")))(t))
}

func TestADirectoryInUseIsRefused(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	if _, err := URL(dir); !errors.Is(err, ErrNotRunning) {
		t.Fatalf("before the start, URL returned %v", err)
	}
	other := startOwner(t, dir)
	writeNote(t, other.line(t))

	_, err := Start(t.Context(), options(t, dir))
	if !errors.Is(err, ErrInUse) {
		t.Fatalf("got %v, want ErrInUse", err)
	}
	wantNote(t, must(URL(dir))(t))

	other.finish(t)
	if _, err := URL(dir); !errors.Is(err, ErrNotRunning) {
		t.Fatalf("after the stop, URL returned %v", err)
	}
}

func TestForeignFilesAreRefusedAndKept(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ file, content, want string }{
		"an old cluster":   {"PG_VERSION", "14\n", "not a cluster of PostgreSQL 15 or later"},
		"a future cluster": {"PG_VERSION", "99\n", "made by PostgreSQL 99 and needs that major version"},
		"no cluster":       {"thesis.txt", "years of work", "move it away"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := openDir(t)
			check(t, makeDir(filepath.Join(dir, homeName)))
			as := must(chooseAccount(dataPath(dir)))(t)
			check(t, os.Mkdir(dataPath(dir), 0o700))
			check(t, as.give(dataPath(dir)))
			check(t, os.WriteFile(dataPath(dir, tc.file), []byte(tc.content), 0o600))

			for range 2 { // a refusal frees the directory
				_, err := Start(t.Context(), options(t, dir))
				wantError(t, err, tc.want)
			}
			if got := string(must(os.ReadFile(dataPath(dir, tc.file)))(t)); got != tc.content {
				t.Errorf("the file now holds %q", got)
			}
		})
	}
}

func TestAFailedStartSaysWhatPostgreSQLSaid(t *testing.T) {
	t.Parallel()
	opts := options(t, openDir(t))
	opts.Settings["max_connections"] = "many"
	_, err := Start(t.Context(), opts)
	wantError(t, err, `invalid value for parameter "max_connections"`)

	opts.Settings["max_connections"] = "17"
	server := stopAtEnd(t, must(Start(t.Context(), opts))(t))
	if got := ask(t, server.URL(), "SHOW max_connections"); got != "17" {
		t.Errorf("max_connections is %s, want 17", got)
	}
}

func TestADirectoryThatCannotBeMadeIsRefused(t *testing.T) {
	t.Parallel()
	file := filepath.Join(openDir(t), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	for _, dir := range []string{"", file} {
		_, err := Start(t.Context(), options(t, dir))
		wantError(t, err, "--data-dir")
	}
}

// This is how Windows connects.
func TestLoopbackNeedsThePassword(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	first := stopAtEnd(t, must(start(t.Context(), options(t, dir), sourcesFromEnv(), true))(t))
	writeNote(t, first.URL())
	check(t, first.Stop())

	server := stopAtEnd(t, must(start(t.Context(), options(t, dir), sourcesFromEnv(), true))(t))
	wantNote(t, server.URL())
	if got := ask(t, server.URL(), "SHOW listen_addresses"); got != "127.0.0.1" {
		t.Errorf("it listens on %q", got)
	}
	wrong := must(url.Parse(server.URL()))(t)
	wrong.User = url.UserPassword(superuser, "wrong")
	wantError(t, ping(t.Context(), wrong.String()), "password authentication failed")
}
