//go:build !unix

package mcp

import "os/exec"

// inOwnGroup does nothing here. What the command has started ends when its input does.
func inOwnGroup(*exec.Cmd) (killRest func()) { return func() {} }
