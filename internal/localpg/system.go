package localpg

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A system is the machine, as far as that decides how PostgreSQL is installed on it.
type system struct {
	os, arch  string
	osRelease string // the text of os-release(5), on Linux
	root      bool
}

func thisSystem() system {
	text, err := os.ReadFile("/etc/os-release")
	if err != nil {
		text, _ = os.ReadFile("/usr/lib/os-release") // without either, the advice is general
	}
	return system{os: runtime.GOOS, arch: runtime.GOARCH, osRelease: string(text), root: isRoot()}
}

func (s system) field(name string) string {
	for line := range strings.Lines(s.osRelease) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), name+"="); ok {
			return strings.Trim(value, `"'`)
		}
	}
	return ""
}

// is reports whether the distribution is, or derives from, one of those named.
func (s system) is(ids ...string) bool {
	family := strings.Fields(s.field("ID") + " " + s.field("ID_LIKE"))
	return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(family, id) })
}

// installCommand returns the command that puts PostgreSQL where installDirs finds it, or "" if none is known.
// For anyMajor it prefers the system's own package to adding a repository.
func (s system) installCommand(want int) string {
	major := cmp.Or(want, downloadedMajor)
	switch s.os {
	case "darwin":
		return fmt.Sprintf("brew install postgresql@%d", major)
	case "windows":
		return fmt.Sprintf("winget install --exact --id PostgreSQL.PostgreSQL.%d", major)
	}
	if s.is("nixos") {
		return fmt.Sprintf("nix-env --install --attr nixos.postgresql_%d", major)
	}
	steps := s.packageSteps(want)
	if !s.root {
		for i := range steps {
			steps[i] = "sudo " + steps[i]
		}
	}
	return strings.Join(steps, " && ")
}

func (s system) packageSteps(want int) []string {
	major := cmp.Or(want, downloadedMajor)
	whole, _, _ := strings.Cut(s.field("VERSION_ID"), ".")
	release, _ := strconv.Atoi(whole)
	switch {
	case s.is("debian", "ubuntu"):
		return s.aptSteps(want)
	case s.is("amzn"): // which says that it is like the Red Hat family, but has neither its modules nor its repositories
		if release >= 2023 {
			return []string{fmt.Sprintf("dnf install postgresql%d-server", major)}
		}
	case s.is("rhel", "centos", "ol"):
		return s.enterpriseLinuxSteps(want, release)
	case s.is("fedora") && want == anyMajor:
		return []string{"dnf install postgresql-server"}
	case s.is("fedora"):
		return []string{fmt.Sprintf("dnf install postgresql%d-server", want)}
	case s.is("suse"):
		return []string{fmt.Sprintf("zypper install postgresql%d-server", major)}
	case s.is("alpine") && want == anyMajor:
		return []string{"apk add postgresql"}
	case s.is("alpine"):
		return []string{fmt.Sprintf("apk add postgresql%d", want)}
	case s.is("arch") && want == anyMajor:
		return []string{"pacman -S postgresql"}
	}
	return nil
}

// aptSteps adds the PostgreSQL project's repository, unless the release's one version will do. Ubuntu 22.04 has only 14.
func (s system) aptSteps(want int) []string {
	codename := cmp.Or(s.field("UBUNTU_CODENAME"), s.field("DEBIAN_CODENAME"), s.field("VERSION_CODENAME"))
	if own, ok := map[string]int{"bookworm": 15, "noble": 16, "trixie": 17}[codename]; ok && (want == anyMajor || want == own) {
		return []string{"apt-get update", fmt.Sprintf("apt-get install postgresql-%d", own)}
	}
	return []string{
		"apt-get update",
		"apt-get install postgresql-common ca-certificates gnupg",
		strings.TrimSpace("/usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y " + codename),
		fmt.Sprintf("apt-get install postgresql-%d", cmp.Or(want, downloadedMajor)),
	}
}

// enterpriseLinuxSteps knows that the plain package is PostgreSQL 10 in release 8, and 13 in release 9.
func (s system) enterpriseLinuxSteps(want, release int) []string {
	const packaged = 16
	modular := release == 8 || release == 9
	switch major := cmp.Or(want, packaged); {
	case release < 8:
		return nil
	case modular && major <= packaged:
		return []string{fmt.Sprintf("dnf module install postgresql:%d/server", major)}
	case major == packaged:
		return []string{fmt.Sprintf("dnf install postgresql%d-server", major)}
	}
	arch := cmp.Or(map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[s.arch], s.arch)
	steps := []string{fmt.Sprintf(
		"dnf install https://download.postgresql.org/pub/repos/yum/reporpms/EL-%d-%s/pgdg-redhat-repo-latest.noarch.rpm", release, arch)}
	if modular {
		steps = append(steps, "dnf module disable postgresql")
	}
	return append(steps, fmt.Sprintf("dnf install postgresql%d-server", want))
}
