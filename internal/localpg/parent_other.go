//go:build unix && !linux

package localpg

import "syscall"

// endWithParent can do nothing here. The next start stops the orphan instead.
func endWithParent(*syscall.SysProcAttr) {}
