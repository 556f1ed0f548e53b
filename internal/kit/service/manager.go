package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// system is what differs between systemd and launchd.
type system interface {
	// definition is the file whose presence means that a service is installed.
	definition(name string) string
	// reachable returns an error if the user's services cannot be managed from here.
	reachable(ctx context.Context) error
	install(s Service) (Plan, error)
	remove(name string) Plan
	status(ctx context.Context, name string) Status
}

// Manager installs, lists and removes the current user's services.
type Manager struct{ system system }

// Status is how a service is doing.
type Status struct {
	Name    string
	Running bool
	// State is the system's own word for it.
	State string
	// Log is a command that shows its log.
	Log string
	// Warning says why it might not come back after a reboot.
	Warning string
}

// Install plans to install a service and start it, in place of any that has its name.
func (m *Manager) Install(s Service) (Plan, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	return m.system.install(s)
}

// Remove plans to stop an installed service and delete its files.
func (m *Manager) Remove(name string) Plan { return m.system.remove(name) }

// Apply carries a plan out. It changes nothing if the system cannot be reached.
func (m *Manager) Apply(ctx context.Context, plan Plan) error {
	if err := m.system.reachable(ctx); err != nil {
		return err
	}
	for _, step := range plan {
		if err := step.do(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Installed lists the names of the services, with the board's first.
func (m *Manager) Installed() []string {
	dir, pattern := filepath.Split(m.system.definition("*"))
	prefix, suffix, _ := strings.Cut(pattern, "*")
	entries, _ := os.ReadDir(dir) // There is no directory until something is installed.
	var names []string
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), prefix), suffix)
		if entry.Name() == prefix+name+suffix && (name == BoardName || strings.HasPrefix(name, agentPrefix)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Status says how a service is doing.
func (m *Manager) Status(ctx context.Context, name string) Status {
	status := m.system.status(ctx, name)
	status.Name = name
	if status.Running {
		status.State = "running"
	} else {
		status.State = fmt.Sprintf("not running (%s)", status.State)
	}
	return status
}
