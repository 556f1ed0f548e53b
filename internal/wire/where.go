package wire

import "net/url"

// Where is where a hand's session runs, as its client says.
type Where struct {
	Host     string `json:"host,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Worktree string `json:"worktree,omitempty"`
}

// Header encodes it as the value of HeaderWhere, which is a query string.
func (w Where) Header() string {
	return url.Values{"host": {w.Host}, "branch": {w.Branch}, "worktree": {w.Worktree}}.Encode()
}

// Map returns it with a function applied to each part.
func (w Where) Map(fn func(string) string) Where {
	return Where{fn(w.Host), fn(w.Branch), fn(w.Worktree)}
}

// String gives it as people write it, such as "laptop:~/shop on refunds".
func (w Where) String() string {
	text := w.Host
	if text != "" && w.Worktree != "" {
		text += ":"
	}
	text += w.Worktree
	switch {
	case w.Branch == "":
		return text
	case text == "":
		return "branch " + w.Branch
	}
	return text + " on " + w.Branch
}
