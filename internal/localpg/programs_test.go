//go:build unix

package localpg

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// fakePrograms returns a folder of programs that can only state a version.
func fakePrograms(t *testing.T, version string) string {
	t.Helper()
	dir := openDir(t)
	// A child writes them: a file that this process had open for writing
	// while another test forked could not be run.
	const write = `for p in postgres initdb pg_ctl; do printf '#!/bin/sh\necho "postgres (PostgreSQL) %s"\n' "$1" >"$0/$p"; chmod 755 "$0/$p"; done`
	must(run(exec.CommandContext(t.Context(), "/bin/sh", "-c", write, dir, version)))(t)
	return dir
}

func find(t *testing.T, from sources, major int) (string, error) {
	t.Helper()
	c := must(openCluster(t.Context(), options(t, openDir(t))))(t)
	defer func() { check(t, c.close()) }()
	return c.find(t.Context(), from, major)
}

func TestChoosingPrograms(t *testing.T) {
	t.Parallel()
	v14, v15, v16, v19 := fakePrograms(t, "14.9"), fakePrograms(t, "15.4 (Debian 15.4-1)"), fakePrograms(t, "16.2"), fakePrograms(t, "19beta1")
	clientOnly := fakePrograms(t, "20.0")
	check(t, os.Remove(filepath.Join(clientOnly, "initdb")))
	installed := []string{"/absent", clientOnly, v14, v15, v19, v16}

	for name, tc := range map[string]struct {
		chosen        string
		major         int
		want, refusal string
	}{
		"a new cluster gets the newest":        {want: v19},
		"a cluster gets its own major":         {major: 15, want: v15},
		"the operator's choice wins":           {chosen: v16, want: v16},
		"a choice of another major is refused": {chosen: v16, major: 15, refusal: "holds PostgreSQL 16: change or unset " + envBin},
		"a choice that is too old is refused":  {chosen: v14, refusal: "needs PostgreSQL 15 or later"},
		"a choice without a server is refused": {chosen: clientOnly, refusal: envBin + " must name a folder"},
		"a major that can't be had is refused": {major: 99, refusal: "no pinned build of PostgreSQL 99"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := find(t, sources{chosen: tc.chosen, installed: installed}, tc.major)
			if tc.refusal != "" {
				wantError(t, err, tc.refusal)
			} else if err != nil || got != tc.want {
				t.Errorf("got %q and %v, want %q", got, err, tc.want)
			}
		})
	}
}

func TestSourcesComeFromTheEnvironment(t *testing.T) {
	t.Setenv("PATH", "/first:.:relative/bin")
	t.Setenv("CONDA_PREFIX", "/conda")
	t.Setenv(envBin, "/chosen")
	t.Setenv(envMirror, "https://mirror.example")
	from := sourcesFromEnv()
	if from.chosen != "/chosen" || from.mirror != "https://mirror.example" || !slices.Equal(from.installed[:2], []string{"/first", "/conda/bin"}) {
		t.Errorf("got %+v", from)
	}
}
