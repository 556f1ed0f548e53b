package phone

import "testing"

func TestOnlyAnAddressOfTheServersOwnMachineIsOutOfReach(t *testing.T) {
	for link, want := range map[string]bool{
		"http://127.0.0.1:7420/signin": true,
		"http://[::1]:7420":            true,
		"http://0.0.0.0:7420":          true,
		"http://localhost:7420":        true,
		"http://board.localhost":       true,
		"http://notlocalhost":          false,
		"http://192.168.1.20:7420":     false,
		"https://board.example.com":    false,
	} {
		if got := OutOfReach(link); (got != "") != want {
			t.Errorf("%s gave %q", link, got)
		}
	}
}
