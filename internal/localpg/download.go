package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	// downloadedMajor is what a new cluster gets when nothing is installed.
	downloadedMajor = 17
	downloadTimeout = 30 * time.Minute
)

// pinnedBuild names the build of a major version whose checksums the library holds.
func pinnedBuild(major int) (embedded.PostgresVersion, bool) {
	build, ok := map[int]embedded.PostgresVersion{
		15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18,
	}[major]
	return build, ok
}

// download returns the programs of a pinned build, fetching it only once.
func (c *cluster) download(ctx context.Context, from sources, major int) (string, error) {
	build, ok := pinnedBuild(major)
	if !ok {
		return "", fmt.Errorf("this release has no pinned build of PostgreSQL %d", major)
	}
	provider := embedded.DownloadProvider{
		CacheDir: cmp.Or(from.cache, c.path("download")),
		BaseURL:  from.mirror,
		Client:   &http.Client{Timeout: downloadTimeout},
		Offline:  true, // at first, so that only a real download is announced
	}
	if err := makeDir(provider.CacheDir); err != nil {
		return "", err
	}
	request := embedded.BinaryRequest{Version: build, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	installation, err := provider.Acquire(ctx, request)
	if err != nil {
		c.log.Info("PostgreSQL is not installed: downloading it, once", "version", build, "into", provider.CacheDir)
		provider.Offline = false
		if installation, err = provider.Acquire(ctx, request); err != nil {
			return "", err
		}
	}
	if isRoot() {
		// The library unpacks into a private folder, under the umask.
		err = share(filepath.Dir(installation.Dir))
	}
	// The lease only holds off pruning, which nothing does to this cache.
	if err := errors.Join(err, installation.Release()); err != nil {
		return "", err
	}
	dir := filepath.Join(installation.Dir, "bin")
	return dir, c.checkRunnable(ctx, dir)
}

// checkRunnable tries each program, because they load different libraries.
func (c *cluster) checkRunnable(ctx context.Context, dir string) error {
	for _, name := range programNames {
		path := program(dir, name)
		if _, err := run(c.command(ctx, path, "--version")); err != nil {
			c.log.Debug("the downloaded PostgreSQL does not run", "error", err)
			return &unrunnableError{cause: whyUnrunnable(path, err), err: err}
		}
	}
	return nil
}

// share lets everyone read and run what the owner can under dir, and no more.
func share(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		mode := info.Mode().Perm()
		usable := mode & 0o500
		if shared := mode | usable>>3 | usable>>6; shared != mode {
			return root.Chmod(path, shared)
		}
		return nil
	})
}
