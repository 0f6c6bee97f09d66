//go:build unix

package localpg

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// account is who PostgreSQL runs as. The zero value is the current user.
type account struct {
	credential *syscall.Credential
}

// chooseAccount picks the owner of the cluster at data, if root has to pick at all.
func chooseAccount(data string) (account, error) {
	if !isRoot() {
		return account{}, nil
	}
	if info, err := os.Stat(data); err == nil {
		owner := statOf(info)
		if owner.Uid == 0 {
			return account{}, fmt.Errorf("%s belongs to root, and PostgreSQL must not run as root: "+
				"give it to an unprivileged account with `chown -R ACCOUNT: %q`", data, data)
		}
		return account{&syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
	}
	for _, name := range []string{appName, "postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseInt(u.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(u.Gid, 10, 64)
		if errors.Join(uidErr, gidErr) == nil && uid != 0 {
			return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil //nolint:gosec // macOS spells nobody as -2
		}
	}
	return account{}, fmt.Errorf("PostgreSQL must not run as root: "+
		"create an account for it with `useradd --system %s`, or run the registry as an ordinary user", appName)
}

// attributes give a child its own session, out of reach of the terminal's Ctrl-C.
func (a account) attributes() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
	endWithParent(attr)
	return attr
}

// give hands path over to the account.
func (a account) give(path string) error {
	if a.credential == nil {
		return nil
	}
	return os.Lchown(path, int(a.credential.Uid), int(a.credential.Gid))
}

// keepOut makes sure that the account can't replace root's files in dir.
func (a account) keepOut(dir string, log *slog.Logger) error {
	if a.credential == nil {
		return nil
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	owner, mode := statOf(info), info.Mode()
	if owner.Uid == a.credential.Uid {
		return fmt.Errorf("%s belongs to the account that runs PostgreSQL (uid %d), which could replace root's files there: "+
			"run the registry as that user, or `chown root %q`", dir, owner.Uid, dir)
	}
	writable := mode&0o002 != 0 || mode&0o020 != 0 && owner.Gid == a.credential.Gid
	if !writable || mode&os.ModeSticky != 0 {
		return nil
	}
	log.Warn("removing other users' write permission from the data directory", "dir", dir)
	return os.Chmod(dir, mode&^0o022)
}

func statOf(info os.FileInfo) *syscall.Stat_t {
	return info.Sys().(*syscall.Stat_t) //nolint:errcheck // always so on Unix
}
