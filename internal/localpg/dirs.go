package localpg

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

const appName = "skill-registry"

// DefaultDir returns the data directory to use when none is given. Root's is
// outside its home, which an unprivileged account can't enter.
func DefaultDir() (string, error) {
	base, err := dataHome(runtime.GOOS, isRoot(), os.Getenv)
	if err != nil {
		return "", fmt.Errorf("find the user's data directory: %w: pass --data-dir", err)
	}
	return filepath.Join(base, appName), nil
}

func dataHome(goos string, root bool, getenv func(string) string) (string, error) {
	under := func(variable, folder string) (string, error) {
		if getenv(variable) == "" {
			return "", fmt.Errorf("%s is not set", variable)
		}
		return filepath.Join(getenv(variable), folder), nil
	}
	switch {
	case root:
		return "/var/lib", nil
	case goos == "windows":
		return under("LOCALAPPDATA", "")
	case goos == "darwin":
		return under("HOME", "Library/Application Support")
	case filepath.IsAbs(getenv("XDG_DATA_HOME")):
		return under("XDG_DATA_HOME", "")
	default:
		return under("HOME", ".local/share")
	}
}

// cacheDir is where downloads go, shared by all of a user's data directories.
// It is empty for a user with no home.
func cacheDir() string {
	if isRoot() {
		return filepath.Join("/var/cache", appName)
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, appName)
}

func isRoot() bool { return os.Geteuid() == 0 }

// makeDir creates dir and its missing parents, whatever the umask. They are
// private, except that root's can be passed through by the database's account.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	mode := os.FileMode(0o700)
	if isRoot() {
		mode = 0o711
	}
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	return os.Chmod(dir, mode)
}

// syncDir makes a rename in dir survive a power cut.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" { // which can't sync a folder
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
