package operator

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestABackupNeverReplacesAFileThatCameMeanwhile(t *testing.T) {
	raced := filepath.Join(t.TempDir(), "raced")
	err := writeWhole(raced, false, func(io.Writer) error {
		if _, err := os.Stat(raced); err == nil {
			t.Error("the file has its name before it is whole")
		}
		return os.WriteFile(raced, []byte("another's"), 0o600)
	})
	if text, _ := os.ReadFile(raced); err == nil || string(text) != "another's" {
		t.Errorf("a file that came meanwhile holds %q, and the error is %v", text, err)
	}
}
