package skillmd_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/bridgetest"
	"github.com/skillregistry/skill-registry/internal/bridge/skillmd"
	"github.com/skillregistry/skill-registry/skill"
)

const release = "---\nname: release\ndescription: >\n  How we\n  release.\ntags: [ops]\n---\n# Steps\n\n---\nSee refs/list.md.\n"

func load(t *testing.T, dir string, files map[string]string) bridge.Listing {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listing, err := skillmd.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

func TestASkillServesItsOwnFilesAndNoOthers(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	load(t, elsewhere, map[string]string{"SKILL.md": "---\ndescription: Linked.\n---\nFrom afar.", "secret": "secret"})
	load(t, dir, map[string]string{".claude/skills/a/SKILL.md": release})
	for link, target := range map[string]string{"linked": elsewhere, ".claude/skills/a/link.md": filepath.Join(elsewhere, "secret")} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	b := bridgetest.New(t).Serve(load(t, dir, map[string]string{
		".claude/skills/a/refs/list.md": "A list.", ".claude/skills/a/logo.gif": "GIF89a\x00", ".claude/skills/a/.env": "secret",
	}))
	b.Want("release", `{}`, `# Steps\n\n---\nSee refs/list.md.\n"`)
	b.Want("release", `{"file": "refs/list.md"}`, `"A list."`)
	b.Want("release", `{"file": "logo.gif"}`, `{"base64":"R0lGODlhAA==","content_type":"image/gif"}`)
	b.Want("linked", `{}`, "From afar.")
	for _, file := range []string{".env", "link.md", "../../../linked/secret", "refs/../.env"} {
		b.WantError("release", fmt.Sprintf(`{"file": %q}`, file), skill.CodeValidation, "/inputs/file")
	}
	for pointer, want := range map[string]string{
		"/capability_type": `"knowledge"`, "/description": `"How we release."`, "/tags": `["ops","read-only"]`,
	} {
		if got := bridgetest.At(b.Descriptor("release"), pointer); got != want {
			t.Errorf("%s is %s, want %s", pointer, got, want)
		}
	}
}

func TestOnlyAChangeOfContentChangesTheDescriptor(t *testing.T) {
	descriptor := func(main, other string) string {
		return string(bridgetest.New(t).Descriptors(load(t, t.TempDir(), map[string]string{"SKILL.md": main, "a.md": other}))["release"])
	}
	plain := descriptor(release, "a")
	if saved := descriptor("\uFEFF"+strings.ReplaceAll(release, "\n", "\r\n"), "a"); saved != plain {
		t.Errorf("as Windows saves it, it is\n%s, and otherwise\n%s", saved, plain)
	}
	if descriptor(release+"More.", "a") == plain || descriptor(release, "b") == plain {
		t.Error("a change would give no new version")
	}
}

func TestAFaultyFileStopsNoOther(t *testing.T) {
	b := bridgetest.New(t)
	descriptors := b.Descriptors(load(t, t.TempDir(), map[string]string{
		"a/SKILL.md": release, "b/SKILL.md": "# No front matter", "c/SKILL.md": "---\nname: c\n---\n", "node_modules/e/SKILL.md": release,
		"d/SKILL.md": "---\nname: d\ndescription: Use when: asked\n---\n",
	}))
	if got := fmt.Sprint(slices.Sorted(maps.Keys(descriptors))); got != "[release]" {
		t.Errorf("the skills are %s", got)
	}
	for _, line := range []string{
		"skipped acme/b (b/SKILL.md)", "must start with front matter", "needs a description", "invalid YAML: line 3",
	} {
		if !strings.Contains(b.Logged(), line) {
			t.Errorf("the log lacks %q:\n%s", line, b.Logged())
		}
	}
	if _, err := skillmd.Load(t.TempDir()); err == nil || !strings.Contains(err.Error(), "no SKILL.md") {
		t.Errorf("an empty folder gives %v", err)
	}
}

func TestAnArgumentHintNeedNotBeYAML(t *testing.T) {
	for _, hint := range []string{"[file] [flags]", "[a] [b]\r", "add [id] | list: all", `"[a]"`, "[a,\n  b]", ">-\n  a: b"} {
		listing := load(t, t.TempDir(), map[string]string{"SKILL.md": "---\nargument-hint: " + hint + "\ndescription: D.\n---\n"})
		if err := listing.Operations[0].Err; err != nil {
			t.Errorf("%q gives %v", hint, err)
		}
	}
}

func TestALinkOutOfTheFolderIsNamedAsOne(t *testing.T) {
	dir := t.TempDir()
	load(t, dir, map[string]string{"SKILL.md": release, "a/notes.md": ""})
	if err := os.Symlink("../SKILL.md", filepath.Join(dir, "a", "SKILL.md")); err != nil {
		t.Fatal(err)
	}
	if err := load(t, filepath.Join(dir, "a"), nil).Operations[0].Err; !strings.Contains(fmt.Sprint(err), "symbolic link to ../SKILL.md") {
		t.Errorf("got %v", err)
	}
}
