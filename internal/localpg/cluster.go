package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The names in the package comment.
const (
	homeName     = "postgres"
	lockName     = "lock"
	urlName      = "url"
	passwordName = "password"
	dataName     = "data"
	socketName   = "socket"

	stagingPrefix = "initdb-"
)

const (
	pollInterval = 20 * time.Millisecond
	// lockWait outlasts URL's glance at the lock, and the exit of a killed registry.
	lockWait = time.Second
	// handlePath is how a child on Linux names the first extra file that it inherits.
	handlePath = "/proc/self/fd/3"
)

// cluster is a locked data directory, and what it takes to run PostgreSQL on it.
type cluster struct {
	home     string
	lock     *flock.Flock
	log      *slog.Logger
	settings map[string]string
	account  account

	// Set by prepare.
	bin      string
	handle   *os.File // home, if the account can't reach it by name
	endpoint *endpoint
}

func openCluster(ctx context.Context, opts Options) (*cluster, error) {
	if opts.Dir == "" {
		return nil, errors.New("the built-in database needs a data directory: pass --data-dir")
	}
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	c := &cluster{home: filepath.Join(dir, homeName), log: opts.Log, settings: opts.Settings}
	unusable := func(err error) error {
		return fmt.Errorf("use the data directory: %w: pass a --data-dir that this user can write to", err)
	}
	if err := makeDir(c.home); err != nil {
		return nil, unusable(err)
	}
	if c.account, err = chooseAccount(c.path(dataName)); err != nil {
		return nil, err
	}
	for _, folder := range []string{dir, c.home} {
		if err := c.account.keepOut(folder, c.log); err != nil {
			return nil, err
		}
	}

	c.lock = flock.New(c.path(lockName))
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	switch locked, err := c.lock.TryLockContext(waiting, pollInterval); {
	case locked:
		return c, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case waiting.Err() != nil:
		return nil, fmt.Errorf("%w: another registry runs in %s: stop it, or pass another --data-dir", ErrInUse, dir)
	default:
		return nil, unusable(err)
	}
}

// close undoes openCluster and prepare. PostgreSQL must have stopped.
func (c *cluster) close() error {
	var err error
	if c.endpoint != nil {
		c.endpoint.release()
		err = removeIfPresent(c.path(urlName))
	}
	if c.handle != nil {
		err = errors.Join(err, c.handle.Close())
	}
	return errors.Join(err, c.lock.Unlock())
}

// path is a file of the cluster's, as the registry names it.
func (c *cluster) path(name ...string) string {
	return filepath.Join(c.home, filepath.Join(name...))
}

// childPath is the same file as PostgreSQL must name it.
func (c *cluster) childPath(path string) string {
	if rest, ok := strings.CutPrefix(path, c.home); ok && c.handle != nil {
		return handlePath + rest
	}
	return path
}

// prepare does all that must come before the first launch.
func (c *cluster) prepare(ctx context.Context, from sources, loopback bool) error {
	major, err := c.major()
	if err != nil {
		return err
	}
	if c.bin, err = c.find(ctx, from, major); err != nil {
		return err
	}
	if err := c.ensureReachable(ctx); err != nil {
		return err
	}
	if err := c.clearLastRun(ctx); err != nil {
		return err
	}
	if c.endpoint, err = c.newEndpoint(ctx, loopback); err != nil {
		return fmt.Errorf("choose the database's address: %w", err)
	}
	if major == anyMajor {
		if err := c.create(ctx); err != nil {
			return fmt.Errorf("create the database in %s: %w", c.home, err)
		}
	}
	return os.WriteFile(c.path(urlName), []byte(c.endpoint.url()), 0o600)
}

// major returns the version that made the cluster, or anyMajor if there is no cluster yet.
func (c *cluster) major() (int, error) {
	data := c.path(dataName)
	if _, err := os.Lstat(data); errors.Is(err, os.ErrNotExist) {
		return anyMajor, nil
	}
	text, err := os.ReadFile(c.path(dataName, "PG_VERSION"))
	if errors.Is(err, os.ErrPermission) {
		return 0, fmt.Errorf("read the database: %w: run as the user that created it", err)
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if major < oldestMajor {
		return 0, fmt.Errorf("%s is not a cluster of PostgreSQL %d or later, going by its PG_VERSION file: "+
			"move it away, or pass another --data-dir", data, oldestMajor)
	}
	return major, nil
}

// ensureReachable deals with a data directory under a folder that only root can
// enter. Opening that folder up would expose all else in it, so on Linux the
// children inherit a handle on ours instead.
func (c *cluster) ensureReachable(ctx context.Context) error {
	probe := c.command(ctx, program(c.bin, "postgres"), "--version")
	probe.Dir = c.home
	_, err := run(probe)
	if !errors.Is(err, os.ErrPermission) {
		return err
	}
	if _, err := os.Stat(filepath.Dir(handlePath)); err != nil || runtime.GOOS != "linux" {
		return fmt.Errorf("PostgreSQL runs unprivileged and can't reach %s: "+
			"`chmod o+x` the folders above it, or pass another --data-dir", c.home)
	}
	c.handle, err = os.Open(c.home)
	return err
}

// create runs initdb aside and renames the result, so that data/ is whole or absent.
func (c *cluster) create(ctx context.Context) error {
	entries, err := os.ReadDir(c.home)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// An interrupted attempt never held data. Its initdb may still be
		// writing, so each attempt has its own name and a failure here is harmless.
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			_ = os.RemoveAll(c.path(entry.Name()))
		}
	}
	staging, err := os.MkdirTemp(c.home, stagingPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := c.account.give(staging); err != nil {
		return err
	}

	c.log.Info("creating the built-in database", "data", c.path(dataName))
	args := []string{
		"--pgdata", c.childPath(staging), "--username", superuser,
		"--encoding=UTF8", "--data-checksums",
		"--locale=C", // an upgrade of the system's collations can't corrupt indexes
	}
	if c.settings["fsync"] == "off" {
		args = append(args, "--no-sync")
	}
	if c.endpoint.password == "" {
		args = append(args, "--auth-local=trust", "--auth-host=reject")
	} else {
		args = append(args, "--auth=scram-sha-256", "--pwfile", c.childPath(c.path(passwordName)))
	}
	if _, err := run(c.command(ctx, program(c.bin, "initdb"), args...)); err != nil {
		return errors.Join(ctx.Err(), err)
	}
	if err := os.Rename(staging, c.path(dataName)); err != nil {
		return err
	}
	return errors.Join(syncDir(c.home), syncDir(filepath.Dir(c.home)))
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
