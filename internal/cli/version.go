package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by a release build: -ldflags "-X <module>/internal/cli.version=1.2.3".
var version string

// buildVersion falls back on what the go command recorded.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print this program's version",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return a.result(map[string]string{"version": buildVersion(), "go": runtime.Version(), "platform": platform},
				"registry %s (%s, %s)", buildVersion(), runtime.Version(), platform)
		},
	}
	a.jsonFlag(cmd.Flags())
	return cmd
}
