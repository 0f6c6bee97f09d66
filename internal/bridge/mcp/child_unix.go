//go:build unix

package mcp

import (
	"os/exec"
	"syscall"
)

// inOwnGroup makes a command end with all that it starts, as a server is often the child of npx or
// a shell. It also keeps a Ctrl-C from ending the server before its calls. Call killRest once the command has ended.
func inOwnGroup(cmd *exec.Cmd) (killRest func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
