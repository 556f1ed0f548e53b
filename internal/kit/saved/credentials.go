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

// ShellClient stands for the client of an agent that `aboard join` put aboard.
const ShellClient = "shell"

// Credential is the way onto a board for one agent or person.
type Credential struct {
	URL    string `json:"url"`
	Token  string `json:"token"`
	Handle string `json:"handle"`
	// Requested is the handle that was asked for, if it was taken.
	Requested string `json:"asked,omitempty"`
	// Client and Repository say where an agent works. A person has neither.
	Client     string `json:"client,omitempty"`
	Repository string `json:"repository,omitempty"`
	// NoApprove keeps the choice of `setup --no-approve` for later runs.
	NoApprove bool `json:"noApprove,omitempty"`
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

// EnsureDir makes the credential's directory, so that a token is not asked for when it cannot be kept.
func (c Credential) EnsureDir() error {
	if err := os.MkdirAll(filepath.Dir(c.Path()), 0o700); err != nil {
		return err
	}
	// Many people keep their config directory in git.
	return os.WriteFile(filepath.Join(configDir(), ".gitignore"), []byte("*\n"), 0o600)
}

// Save keeps the credential, in place of an earlier one for the same use.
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

// Load gives what is saved for the same use as c, and reports false if nothing is.
func (c Credential) Load() (Credential, bool, error) {
	repository := c.Repository
	found, err := Read(c.Path(), &c)
	c.Repository = repository // The checkout may have moved since.
	return c, found, err
}

// Person gives the sign-in that `aboard login` saved.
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
