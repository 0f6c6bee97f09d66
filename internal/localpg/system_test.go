package localpg

import "testing"

const rhel9 = "NAME=\"Red Hat Enterprise Linux\"\nID=\"rhel\"\nID_LIKE=\"fedora\"\nVERSION_ID=\"9.4\"\n"

func TestEachSystemIsToldItsOwnCommand(t *testing.T) {
	const (
		jammy  = "VERSION_ID=\"22.04\"\nVERSION_CODENAME=jammy\nID=ubuntu\nID_LIKE=debian\nUBUNTU_CODENAME=jammy"
		noble  = "VERSION_CODENAME=noble\nID=ubuntu\nID_LIKE=debian"
		mint21 = "ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_CODENAME=virginia\nUBUNTU_CODENAME=jammy"
		rocky8 = "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\nVERSION_ID=\"8.10\""
		addApt = "apt-get update && apt-get install postgresql-common ca-certificates gnupg && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y "
	)
	for _, tc := range []struct {
		name, osRelease string
		major           int
		want            string
	}{
		{"Ubuntu 22.04 has only 14", jammy, anyMajor, addApt + "jammy && apt-get install postgresql-17"},
		{"a derivative goes by its base", mint21, anyMajor, addApt + "jammy && apt-get install postgresql-17"},
		{"Ubuntu 24.04 has its own", noble, anyMajor, "apt-get update && apt-get install postgresql-16"},
		{"but not for data of another version", noble, 15, addApt + "noble && apt-get install postgresql-15"},
		{"RHEL 9's default is 13", rhel9, anyMajor, "dnf module install postgresql:16/server"},
		{"a rebuild of RHEL 8", rocky8, 15, "dnf module install postgresql:15/server"},
		{"Oracle Linux", "ID=\"ol\"\nID_LIKE=\"fedora\"\nVERSION_ID=\"9.5\"", anyMajor, "dnf module install postgresql:16/server"},
		{"RHEL 9 has no module for 17", rhel9, 17, "dnf install https://download.postgresql.org/pub/repos/yum/reporpms/EL-9-aarch64/pgdg-redhat-repo-latest.noarch.rpm" +
			" && dnf module disable postgresql && dnf install postgresql17-server"},
		{"RHEL 10 has no modules", "ID=rhel\nVERSION_ID=10.0", anyMajor, "dnf install postgresql16-server"},
		{"Amazon Linux 2023", "ID=\"amzn\"\nID_LIKE=\"fedora\"\nVERSION_ID=\"2023\"", anyMajor, "dnf install postgresql17-server"},
		{"Amazon Linux 2 has nothing new enough", "ID=\"amzn\"\nID_LIKE=\"centos rhel fedora\"\nVERSION_ID=\"2\"", anyMajor, ""},
		{"Fedora", "ID=fedora\nVERSION_ID=42", anyMajor, "dnf install postgresql-server"},
		{"openSUSE", "ID='opensuse-leap'\nID_LIKE='suse opensuse'", 16, "zypper install postgresql16-server"},
		{"Alpine", "ID=alpine\nVERSION_ID=3.17.9", anyMajor, "apk add postgresql"},
		{"Arch has only the newest", "ID=arch", 15, ""},
		{"a system that says nothing", "", anyMajor, ""},
	} {
		if got := (system{os: "linux", arch: "arm64", osRelease: tc.osRelease, root: true}).installCommand(tc.major); got != tc.want {
			t.Errorf("%s:\n got %q\nwant %q", tc.name, got, tc.want)
		}
	}
	for s, want := range map[system]string{
		{os: "linux", osRelease: noble}: "sudo apt-get update && sudo apt-get install postgresql-16",
		{os: "darwin"}:                  "brew install postgresql@17",
		{os: "windows"}:                 "winget install --exact --id PostgreSQL.PostgreSQL.17",
	} {
		if got := s.installCommand(anyMajor); got != want {
			t.Errorf("%s: got %q, want %q", s.os, got, want)
		}
	}
}
