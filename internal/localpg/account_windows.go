package localpg

import (
	"errors"
	"log/slog"
	"syscall"

	"golang.org/x/sys/windows"
)

// account is who PostgreSQL runs as: on Windows, always the current user.
type account struct{}

func chooseAccount(string) (account, error) {
	if windows.GetCurrentProcessToken().IsElevated() {
		return account{}, errors.New("PostgreSQL must not run as an administrator: " +
			"use a terminal that is not elevated, or pass --database-url")
	}
	return account{}, nil
}

// attributes give a child its own hidden console, out of reach of the terminal's Ctrl-C.
func (account) attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func (account) give(string) error { return nil }

func (account) keepOut(string, *slog.Logger) error { return nil }
