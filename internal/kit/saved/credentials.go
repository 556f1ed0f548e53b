package saved

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"

	"aboard/internal/kit/repo"
)

// ShellClient is the client name of an agent created by `aboard join`.
const ShellClient = "shell"

// Credential is the board URL and token of one agent or person.
type Credential struct {
	URL    string `json:"url"`
	Token  string `json:"token"`
	Handle string `json:"handle"`
	// Requested is the handle originally requested, if it was taken and the agent got another.
	Requested string `json:"asked,omitempty"`
	// Client and Repository say where an agent works. A person has neither.
	Client     string `json:"client,omitempty"`
	Repository string `json:"repository,omitempty"`
	// NoApprove keeps the choice of `setup --no-approve` for later runs.
	NoApprove bool `json:"noApprove,omitempty"`
	// Approvals is set by `setup --approvals`. It is not in the repository's files, which teammates share.
	Approvals bool `json:"approvals,omitempty"`
}

func configDir() string { return filepath.Join(xdg.ConfigHome, "aboard") }

func agentsDir(repository string) string {
	return filepath.Join(configDir(), "agents", Hash(repository))
}

// Path is the file that holds the credential.
func (c Credential) Path() string {
	if c.Client == "" {
		return filepath.Join(configDir(), "person.json")
	}
	return filepath.Join(agentsDir(c.Repository), c.Client+".json")
}

// EnsureDir creates the credential's directory. Call it before requesting a token, so that none
// is issued that cannot be saved.
func (c Credential) EnsureDir() error {
	if err := os.MkdirAll(filepath.Dir(c.Path()), 0o700); err != nil {
		return err
	}
	// Many people keep their config directory in git.
	return os.WriteFile(filepath.Join(configDir(), ".gitignore"), []byte("*\n"), 0o600)
}

// Save writes the credential, replacing any for the same client and repository.
func (c Credential) Save() error {
	if err := c.EnsureDir(); err != nil {
		return err
	}
	if err := Write(c.Path(), c); err != nil {
		return err
	}
	if c.Repository != "" {
		Checkout(c.Repository)
	}
	return nil
}

// Delete deletes the credential from this machine.
func (c Credential) Delete() error {
	if err := os.Remove(c.Path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Load returns the credential saved for c's client and repository, and reports false if there is none.
func (c Credential) Load() (Credential, bool, error) {
	repository := c.Repository
	found, err := Read(c.Path(), &c)
	c.Repository = repository // The checkout may have moved since.
	return c, found, err
}

// Person returns the sign-in that `aboard login` saved.
func Person() (Credential, bool, error) { return Credential{}.Load() }

// Agents lists the agents that are saved for a repository.
func Agents(r repo.Repo) ([]Credential, error) {
	var agents []Credential
	for _, file := range jsonFiles(agentsDir(r.Main)) {
		agent, _, err := Credential{Client: strings.TrimSuffix(filepath.Base(file), ".json"), Repository: r.Main}.Load()
		if err != nil {
			return nil, err
		}
		agents = append(agents, agent)
	}
	return agents, nil
}
