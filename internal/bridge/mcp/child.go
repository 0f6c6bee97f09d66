package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillregistry/skill-registry/internal/bridge"
)

// grace is how long a command has to end by itself, and then again after it is asked to.
const grace = 2 * time.Second

var errEnded = errors.New("the command ended")

// A child is a server that runs as a command.
type child struct {
	stdin    io.WriteCloser
	messages *io.PipeReader
	cancel   context.CancelFunc
	exited   chan struct{}
	exit     error
}

func startChild(server Server, log *bridge.Log, label string) (*child, error) {
	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, server.Command[0], server.Command[1:]...)
	printed, stdout := io.Pipe()
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = server.Env, server.Dir, stdout, log.Writer(label+": "), grace
	killRest := inOwnGroup(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	messages, sifted := io.Pipe()
	c := &child{stdin: stdin, messages: messages, cancel: cancel, exited: make(chan struct{})}
	go func() {
		sifted.CloseWithError(sift(printed, sifted, log.Writer(label+": ")))
		_, _ = io.Copy(io.Discard, printed) // or the command could never be waited for
	}()
	go func() {
		c.exit = cmd.Wait()
		killRest()
		stdout.CloseWithError(fmt.Errorf("%w: %s", errEnded, cmd.ProcessState))
		close(c.exited)
	}()
	return c, nil
}

// sift parts a command's messages from whatever else it prints there, as many do, and which would end the session.
func sift(printed io.Reader, messages, log io.Writer) error {
	lines := bufio.NewScanner(printed)
	lines.Buffer(nil, sdk.DefaultMaxLineLength)
	for lines.Scan() {
		line, to := bytes.TrimSpace(lines.Bytes()), log
		if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			line, to = mend(line), messages
		}
		if _, err := to.Write(append(bytes.Clone(line), '\n')); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (c *child) transport() sdk.Transport {
	return &sdk.IOTransport{Reader: c.messages, Writer: c}
}

// Write marks a message that could not be written whole, and so was never acted on.
func (c *child) Write(message []byte) (int, error) {
	n, err := c.stdin.Write(message)
	if err != nil {
		err = fmt.Errorf("%w: %w", bridge.ErrNotSent, errEnded)
	}
	return n, err
}

// Close closes the command's input, unless its end has done that.
func (c *child) Close() error {
	_ = c.stdin.Close()
	return nil
}

// stop ends the command as MCP asks: its input is closed, then it is told to end, and then it is
// killed. It returns the error of one that ended by itself.
func (c *child) stop() error {
	defer c.cancel()
	_ = c.Close()
	_ = c.messages.Close()
	select {
	case <-c.exited:
		return c.exit
	case <-time.After(grace):
		c.cancel()
		<-c.exited
		return nil
	}
}
