package connect

import "testing"

func TestAURLAsPeoplePasteIt(t *testing.T) {
	for typed, want := range map[string]string{
		"\tHTTP://127.0.0.1:7420/\r\n":              "http://127.0.0.1:7420",
		"localhost:7420":                            "http://localhost:7420",
		"Board.Example":                             "https://board.example",
		"https://board.example/mcp":                 "https://board.example",
		"https://board.example/team/v1/":            "https://board.example/team",
		"https://board.example/signin#code=abc_123": "https://board.example",
		"http://127.0.0.1:7420/work":                "http://127.0.0.1:7420",
		"board.example/c/shop?board=1#m12":          "https://board.example",
		"https://board.example/team/admin/agents/":  "https://board.example/team",
		"ftp://board.example":                       "",
		"https://ada:secret@board.example":          "",
		"http://":                                   "",
	} {
		if got, err := CleanURL(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}
