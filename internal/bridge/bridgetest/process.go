package bridgetest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Process is a program that listens on loopback.
type Process struct {
	URL string
	Pid int
	// Stop ends it, and waits.
	Stop func()
}

// Start runs the command line for a free address, and waits until it listens there. The port is
// also in the variable PORT.
func Start(ctx context.Context, command func(host, port string) []string) (*Process, error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	addr := free.Addr().String()
	_ = free.Close()
	host, port, _ := net.SplitHostPort(addr)
	line := command(host, port)
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	var complaints strings.Builder
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "PORT="+port), &complaints, time.Second
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	stop := func() {
		cancel()
		<-exited
	}
	for late := time.After(5 * time.Minute); ; {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr); err == nil {
			return &Process{URL: "http://" + addr, Pid: cmd.Process.Pid, Stop: stop}, conn.Close()
		}
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-exited:
		case <-late:
		}
		stop()
		return nil, fmt.Errorf("%s did not come to listen at %s: %.2000s", line[0], addr, complaints.String())
	}
}
