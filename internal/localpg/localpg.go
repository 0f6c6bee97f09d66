// Package localpg runs the registry's built-in PostgreSQL as a supervised child
// process. It keeps everything in one subfolder of the data directory:
//
//	postgres/lock      held by the process that runs the database
//	postgres/url       the connection string, until a clean stop
//	postgres/password  on Windows only, which connects over loopback
//	postgres/data/     the cluster
//	postgres/socket/   the private socket, unless its path would be too long
//
// Under root, an unprivileged account owns data/ and socket/. It can write to
// no folder above them, so it can't replace a file of root's.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

var (
	// ErrInUse means that another process runs the database of the directory.
	ErrInUse = errors.New("the data directory is in use")
	// ErrNotRunning means that no process runs the database of the directory.
	ErrNotRunning = errors.New("the built-in database is not running")
)

// Options says where and how the database runs.
type Options struct {
	// Dir is the registry's data directory. It is created if need be.
	Dir string
	// Log gets progress, restarts and, at debug level, PostgreSQL's own log. Nil discards them.
	Log *slog.Logger
	// Settings are PostgreSQL parameters that override the defaults.
	Settings map[string]string
}

// Server is a running database. It restarts PostgreSQL whenever that exits, until Stop.
type Server struct {
	url  string
	stop func() error
}

// Start creates the cluster if there is none, and returns once it accepts
// connections. ctx bounds only the start: the database runs until Stop, so that
// it outlives the requests being drained.
//
// It returns [ErrInUse] if another process runs this directory's database.
func Start(ctx context.Context, opts Options) (*Server, error) {
	return start(ctx, opts, sourcesFromEnv(), runtime.GOOS == "windows")
}

func start(ctx context.Context, opts Options, from sources, loopback bool) (_ *Server, err error) {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	c, err := openCluster(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.close())
		}
	}()
	if err := c.prepare(ctx, from, loopback); err != nil {
		return nil, err
	}
	first, err := c.launch(ctx)
	if err != nil {
		return nil, err
	}
	c.log.Info("built-in PostgreSQL is ready", "data", c.path(dataName), "programs", c.bin)

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- c.supervise(running, first) }()
	return &Server{url: c.endpoint.url(), stop: sync.OnceValue(func() error {
		cancel()
		return errors.Join(<-stopped, c.close())
	})}, nil
}

// URL returns the connection string. It stays the same when PostgreSQL is restarted.
func (s *Server) URL() string { return s.url }

// Stop shuts the database down and frees the directory. Later calls return the same result.
func (s *Server) Stop() error { return s.stop() }

// URL returns the connection string of the database that another process runs
// in dir, or [ErrNotRunning].
func URL(dir string) (string, error) {
	url, err := runningURL(filepath.Join(dir, homeName))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("%w in %s: start `registry serve`, or check --data-dir", ErrNotRunning, dir)
	case err != nil:
		return "", fmt.Errorf("reach the built-in database: %w: run as the user that runs the registry", err)
	}
	return url, nil
}

func runningURL(home string) (string, error) {
	url, err := os.ReadFile(filepath.Join(home, urlName))
	if err != nil {
		return "", err
	}
	// The file survives a kill; the lock doesn't.
	lock := flock.New(filepath.Join(home, lockName))
	free, err := lock.TryRLock()
	if err != nil {
		return "", err
	}
	if free {
		return "", errors.Join(os.ErrNotExist, lock.Unlock())
	}
	return string(url), nil
}

// pause waits for d, or returns the reason that ctx ended first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
