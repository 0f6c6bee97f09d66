package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/cli/command"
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

func versionCommand(a *command.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print this program's version",
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return a.Result(map[string]string{"version": a.Version, "go": runtime.Version(), "platform": platform},
				"registry %s (%s, %s)", a.Version, runtime.Version(), platform)
		},
	}
	a.JSONFlag(cmd.Flags())
	return cmd
}
