package localpg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	fastShutdown = "INT"

	stopTimeout = time.Minute
	// pipeGrace bounds the wait for a dead program's children to close its output.
	pipeGrace = time.Second

	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// process is one run of postgres.
type process struct {
	os     *os.Process
	output *output
	exited chan struct{}
	err    error // set before exited closes
}

// why says how the process ended, in its own last words too.
func (p *process) why() error {
	err := p.err
	if err == nil {
		err = errors.New("it was told to shut down")
	}
	return withOutput(err, p.output.tail())
}

// supervise restarts PostgreSQL each time that it exits, and stops it when ctx ends.
func (c *cluster) supervise(ctx context.Context, p *process) error {
	for {
		select {
		case <-ctx.Done():
			return c.stop(ctx, p)
		case <-p.exited:
		}
		c.log.Warn("built-in PostgreSQL exited: restarting it", "error", p.why())
		for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
			if pause(ctx, delay) != nil {
				return nil //nolint:nilerr // asked to stop, and nothing runs
			}
			var err error
			if p, err = c.launch(ctx); err == nil {
				break
			} else if ctx.Err() == nil {
				c.log.Error("built-in PostgreSQL did not restart: trying again", "error", err)
			}
		}
		c.log.Info("built-in PostgreSQL is ready again")
	}
}

// launch starts postgres and waits until it accepts connections. That has no
// time limit, as recovery takes as long as it takes.
func (c *cluster) launch(ctx context.Context) (*process, error) {
	for began := time.Now(); ; {
		p, err := c.spawn(ctx)
		if err != nil {
			return nil, fmt.Errorf("start PostgreSQL: %w", err)
		}
		if err = c.awaitReady(ctx, p); err == nil {
			return p, nil
		}
		// A killed server's sessions hold its memory until they notice.
		sessionsLinger := strings.Contains(p.output.tail(), "pre-existing shared memory block")
		if !sessionsLinger || time.Since(began) > stopTimeout {
			return nil, fmt.Errorf("start PostgreSQL in %s: %w", c.path(dataName), err)
		}
		if err := pause(ctx, firstRetry); err != nil {
			return nil, err
		}
	}
}

func (c *cluster) spawn(ctx context.Context) (*process, error) {
	cmd := c.command(context.WithoutCancel(ctx), program(c.bin, "postgres"), c.arguments()...)
	p := &process{output: &output{log: c.log}, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.output, p.output
	started := make(chan error)
	go func() {
		// As in run, the thread must live as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		p.os = cmd.Process
		started <- err
		if err == nil {
			if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
				p.err = err
			}
			close(p.exited)
		}
	}()
	return p, <-started
}

// arguments put the settings on the command line, where no file can override them.
func (c *cluster) arguments() []string {
	settings := map[string]string{
		"cluster_name":       appName,
		"fsync":              "on",
		"full_page_writes":   "on",
		"synchronous_commit": "on",
		// Statements and error details can quote private descriptors.
		"log_error_verbosity":     "terse",
		"log_min_error_statement": "panic",
		"log_line_prefix":         "",
	}
	maps.Copy(settings, c.listenSettings())
	maps.Copy(settings, c.settings)
	args := []string{"-D", c.childPath(c.path(dataName))}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", name+"="+settings[name])
	}
	return args
}

// awaitReady returns an error only once the process is gone.
func (c *cluster) awaitReady(ctx context.Context, p *process) error {
	for {
		err := ping(ctx, c.endpoint.url())
		if err == nil && c.recordedPid() == p.os.Pid { // and not a server started by hand
			return nil
		}
		_, refused := errors.AsType[*pgconn.PgError](err)
		_, misconfigured := errors.AsType[*pgconn.ParseConfigError](err)
		if refused && !busy(err) || misconfigured { // waiting won't help
			return errors.Join(err, c.stop(ctx, p))
		}
		select {
		case <-p.exited:
			return p.why()
		case <-ctx.Done():
			return errors.Join(ctx.Err(), c.stop(ctx, p))
		case <-time.After(pollInterval):
		}
	}
}

// stop shuts p down, even if ctx has ended, and kills it as a last resort.
func (c *cluster) stop(ctx context.Context, p *process) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	select {
	case <-p.exited: // and its number may be another's by now
		return nil
	default:
	}
	err := c.signal(ctx, p.os.Pid, fastShutdown)
	if err == nil {
		select {
		case <-p.exited:
			return nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	killErr := p.os.Kill()
	<-p.exited
	if errors.Is(killErr, os.ErrProcessDone) {
		return nil
	}
	return fmt.Errorf("PostgreSQL did not shut down and was killed, so it will recover at the next start: %w", err)
}

// signal goes through pg_ctl, which works on Windows too and has only the account's rights.
func (c *cluster) signal(ctx context.Context, pid int, name string) error {
	_, err := run(c.command(ctx, program(c.bin, "pg_ctl"), "kill", name, strconv.Itoa(pid)))
	return err
}
