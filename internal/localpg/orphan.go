package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	pidName = "postmaster.pid"
	// silentFor is far longer than a live server goes without listening, as it starts or ends.
	silentFor = 2 * time.Second
)

// clearLastRun cleans up after a registry that was killed, which is the only
// way that its url file is still there.
func (c *cluster) clearLastRun(ctx context.Context) error {
	url, err := os.ReadFile(c.path(urlName))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := c.stopOrphan(ctx, string(url)); err != nil {
		return err
	}
	if last, err := pgconn.ParseConfig(string(url)); err == nil {
		(&endpoint{host: last.Host}).release()
	}
	return nil
}

// stopOrphan returns once no earlier child stands in the way of a new one.
//
// The pid file alone is no ground to signal a process: after a reboot its
// number may be anyone's. Only a server that answers at url is ours.
func (c *cluster) stopOrphan(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	signalled, lastHeard := false, time.Now()
	for {
		pid, ok := c.recordedChild(ctx)
		if !ok {
			return ctx.Err()
		}
		if err := ping(ctx, url); err == nil || busy(err) {
			lastHeard = time.Now()
			if !signalled {
				c.log.Info("stopping the PostgreSQL that a killed registry left running", "pid", pid)
				signalled = c.signal(ctx, pid, fastShutdown) == nil
			}
		} else if time.Since(lastHeard) > silentFor {
			// A zombie or a stranger has the number, and PostgreSQL would take it for a
			// rival. Its check of shared memory still keeps a second server out.
			return errors.Join(
				removeIfPresent(c.path(dataName, pidName)),
				removeIfPresent(c.path(socketName, socketFile+".lock")))
		}
		if err := pause(ctx, pollInterval); err != nil {
			return fmt.Errorf("an earlier PostgreSQL (pid %d) still runs in %s: %w: stop it, and start again", pid, c.home, err)
		}
	}
}

// recordedChild returns the number in the pid file, if a registry started that
// server and some process has the number now.
func (c *cluster) recordedChild(ctx context.Context) (int, bool) {
	data := c.path(dataName)
	options, _ := os.ReadFile(filepath.Join(data, "postmaster.opts")) // absent if it never got that far
	if len(options) > 0 && !bytes.Contains(options, []byte("cluster_name="+appName)) {
		return 0, false
	}
	pid := c.recordedPid()
	if pid <= 0 {
		return 0, false
	}
	_, err := run(c.command(ctx, program(c.bin, "pg_ctl"), "status", "--pgdata", c.childPath(data)))
	return pid, err == nil
}

// recordedPid returns the number in the pid file, or 0.
func (c *cluster) recordedPid() int {
	text, _ := os.ReadFile(c.path(dataName, pidName))
	first, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(strings.TrimSpace(first))
	return pid
}
