package binary_test

import (
	"strings"
	"testing"

	"aboard/e2e/binary"
)

func TestAServerThatFailsToStartIsReportedWithItsOutput(t *testing.T) {
	_, err := binary.Serve(t.Context(), binary.Config{Program: binary.Path(t), Flags: []string{"--no-such-flag"}})
	if err == nil || !strings.Contains(err.Error(), "exited early") || !strings.Contains(err.Error(), "no-such-flag") {
		t.Fatalf("got %v", err)
	}
}
