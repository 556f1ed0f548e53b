package proc

// Machine says where a process's id has its meaning. A home directory can be shared by several.
type Machine struct {
	Host string `json:"host"`
	// Boot and Namespace are empty on a system whose processes need neither to be told apart.
	Boot      string `json:"boot,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// Died reports whether a process of machine m is known to have ended. One that cannot be seen from here is not.
func (m Machine) Died(p Process) bool {
	here := ThisMachine()
	switch {
	case m.Host != here.Host || (m.Boot == "") != (here.Boot == ""):
		return false
	case m.Boot != here.Boot:
		return true
	}
	return m.Namespace == here.Namespace && !p.Alive()
}
