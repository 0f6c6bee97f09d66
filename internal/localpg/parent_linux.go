package localpg

import "syscall"

// endWithParent has the kernel ask for a fast shutdown if the registry is killed.
func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
