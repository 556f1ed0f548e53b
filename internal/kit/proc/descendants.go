package proc

// Descendants lists the running processes under some others: their children, those children's, and so on.
func Descendants(pids ...int) []Process {
	children := map[int][]Process{}
	for _, p := range All() {
		children[p.parent] = append(children[p.parent], p)
	}
	var found []Process
	var visit func(pid int)
	visit = func(pid int) {
		under := children[pid]
		delete(children, pid)
		for _, child := range under {
			found = append(found, child)
			visit(child.PID)
		}
	}
	for _, pid := range pids {
		visit(pid)
	}
	return found
}
