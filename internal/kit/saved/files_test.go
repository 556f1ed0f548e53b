package saved

import (
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
)

// On Windows a file that a reader has open cannot be replaced.
func TestNoFileIsReplacedWhileItIsBeingRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	if err := Write(path, 1); err != nil {
		t.Fatal(err)
	}
	reader := &lockChecker{lock: flock.New(lockFile(path))}
	defer reader.lock.Close()
	if _, err := Read(path, reader); err != nil || reader.writable {
		t.Errorf("a writer could take the lock during a read: %v", err)
	}
}

type lockChecker struct {
	lock     *flock.Flock
	writable bool
}

func (c *lockChecker) UnmarshalJSON([]byte) (err error) {
	c.writable, err = c.lock.TryLock()
	return err
}
