package command

import (
	"testing"
	"time"
)

func TestTimeFlags(t *testing.T) {
	var at time.Time
	for text, want := range map[string]string{"2026-03-01": "2026-03-01T00:00:00Z", "2026-03-01T09:30:00+02:00": "2026-03-01T07:30:00Z"} {
		if err := PastTime(&at).Set(text); err != nil || FormatTime(at) != want {
			t.Errorf("%s gave %v, %v", text, at, err)
		}
	}
	before := time.Now()
	if err := PastTime(&at).Set("2d"); err != nil || at.Before(before.Add(-48*time.Hour)) || at.After(time.Now().Add(-48*time.Hour)) {
		t.Errorf("2d ago is %v, %v", at, err)
	}
	for _, text := range []string{"", "0", "-1h", "5", "d", "999999d", "01/02/2026"} {
		if err := FutureTime(&at).Set(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
