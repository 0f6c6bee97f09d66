package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const (
	oldestMajor = 15
	anyMajor    = 0

	envBin    = "REGISTRY_POSTGRES_BIN"
	envMirror = "REGISTRY_POSTGRES_MIRROR"
)

var programNames = []string{"postgres", "initdb", "pg_ctl"}

// sources says where PostgreSQL's programs may come from.
type sources struct {
	chosen    string   // the operator's folder; if set, nothing else is tried
	installed []string // folders that may hold an installation
	mirror    string   // where to download from, in place of the publisher
	cache     string   // where downloads are kept
	system    system   // where it could be installed
}

func sourcesFromEnv() sources {
	return sources{
		chosen:    os.Getenv(envBin),
		installed: installDirs(),
		mirror:    os.Getenv(envMirror),
		cache:     cacheDir(),
		system:    thisSystem(),
	}
}

func installDirs() []string {
	patterns := []string{
		"/usr/lib/postgresql/*/bin",                  // Debian, Ubuntu
		"/usr/bin",                                   // Red Hat and its relatives, Amazon Linux, Arch
		"/usr/pgsql-*/bin",                           // the PostgreSQL project's packages for Red Hat
		"/usr/lib/postgresql[0-9]*/bin",              // SUSE
		"/usr/libexec/postgresql[0-9]*",              // Alpine
		"/usr/local/pgsql/bin",                       // built from source
		"/opt/homebrew/opt/postgresql*/bin",          // Homebrew on Apple silicon
		"/usr/local/opt/postgresql*/bin",             // Homebrew on Intel
		"/home/linuxbrew/.linuxbrew/opt/postgr*/bin", // Homebrew on Linux
		"/opt/local/lib/postgresql*/bin",             // MacPorts
		"/Applications/Postgres.app/Contents/Versions/*/bin",
		"/Library/PostgreSQL/*/bin",
		filepath.Join(os.Getenv("ProgramFiles"), "PostgreSQL", "*", "bin"),
	}
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		dirs = append(dirs, filepath.Join(conda, "bin"), filepath.Join(conda, "Library", "bin"))
	}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
		dirs = append(dirs, matches...)
	}
	// A relative folder would run whatever lies in the working directory.
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// find returns a folder of programs that the account can run. They are of the
// major version wanted, or for anyMajor the newest installed.
func (c *cluster) find(ctx context.Context, from sources, want int) (string, error) {
	fits := func(major int) bool { return major >= oldestMajor && (want == anyMajor || major == want) }
	need := fmt.Sprintf("the built-in database needs PostgreSQL %d or later", oldestMajor)
	if want != anyMajor {
		need = fmt.Sprintf("%s was made by PostgreSQL %d and needs that major version", c.path(dataName), want)
	}

	if from.chosen != "" {
		dir, err := filepath.Abs(from.chosen)
		if err != nil {
			return "", err
		}
		major, err := c.majorOf(ctx, dir)
		if err != nil {
			return "", fmt.Errorf("%s must name a folder with postgres, initdb and pg_ctl that the database's account can run: %w",
				envBin, err)
		}
		if !fits(major) {
			return "", fmt.Errorf("%s, but %s holds PostgreSQL %d: change or unset %s", need, dir, major, envBin)
		}
		return dir, nil
	}

	best, bestMajor := "", 0
	var others []int
	for _, dir := range from.installed {
		switch major, err := c.majorOf(ctx, dir); {
		case err != nil:
		case !fits(major):
			others = append(others, major)
		case major > bestMajor:
			best, bestMajor = dir, major
		}
	}
	if best != "" || ctx.Err() != nil {
		return best, ctx.Err()
	}

	dir, err := c.download(ctx, from, cmp.Or(want, downloadedMajor))
	if err == nil || ctx.Err() != nil {
		return dir, ctx.Err()
	}
	need += ", which is not installed"
	if len(others) > 0 {
		need += fmt.Sprintf(" (PostgreSQL %d is)", slices.Max(others))
	}
	instead := "pass --database-url, or name a folder of PostgreSQL's programs in " + envBin
	if _, downloaded := errors.AsType[*unrunnableError](err); !downloaded {
		err = fmt.Errorf("it could not be downloaded: %w", err)
		instead += " or a mirror in " + envMirror
	}
	install := "Install it with this system's package manager, and try again."
	if command := from.system.installCommand(want); command != "" {
		install = "Install it with this command, and try again:\n  " + command
	}
	return "", fmt.Errorf("%s, and %w\n%s\nOr %s", need, err, install, instead)
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// majorOf asks the programs in dir for their version. It asks as the account,
// which rules out an installation that only root can reach.
func (c *cluster) majorOf(ctx context.Context, dir string) (int, error) {
	for _, name := range programNames {
		if _, err := os.Stat(program(dir, name)); err != nil {
			return 0, err
		}
	}
	out, err := run(c.command(ctx, program(dir, "postgres"), "--version"))
	if err != nil {
		return 0, err
	}
	match := versionLine.FindStringSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("%s reports the version %q", program(dir, "postgres"), out)
	}
	return strconv.Atoi(match[1])
}

func program(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, name)
}

// command prepares one of PostgreSQL's programs to run as the account. It gets
// little of the environment, which may hold the registry's secrets or PG*
// variables meant for another server.
func (c *cluster) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = filepath.VolumeName(path) + string(filepath.Separator)
	cmd.SysProcAttr = c.account.attributes()
	cmd.WaitDelay = pipeGrace
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "COMSPEC", "PATHEXT", "TEMP", "WINDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if c.handle != nil {
		cmd.ExtraFiles = []*os.File{c.handle}
	}
	return cmd
}

// run runs cmd to its end and returns what it printed, which an error includes.
func run(cmd *exec.Cmd) (string, error) {
	// Linux signals the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	raw, err := cmd.CombinedOutput()
	out := strings.TrimSpace(string(raw))
	if err != nil {
		return out, withOutput(fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err), out)
	}
	return out, nil
}

func withOutput(err error, out string) error {
	if out == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, out)
}
