package main

import (
	"net"
	"os"
	"os/exec"
	"time"

	stats "github.com/shirou/gopsutil/v4/process"

	"aboard/e2e/binary"
)

const timeout = time.Minute

// process is a server that the benchmark started.
type process struct {
	addr  string
	stats *stats.Process
	// key and code are the boarding key and the owner's sign-in code, if this is aboard on a new store.
	key, code string
}

// track stops a server when the row ends, and measures it until then.
func (b *bench) track(child *binary.Process, addr string) (*process, error) {
	b.cleanup(func() { child.Stop(os.Interrupt) })
	usage, err := stats.NewProcess(int32(child.Pid()))
	return &process{addr: addr, stats: usage}, err
}

// startPeer starts a server other than aboard, and returns once it accepts connections. It inherits no
// environment. args is given a free loopback address and an empty directory.
func (b *bench) startPeer(program string, args func(addr, dir string) []string, env ...string) (*process, error) {
	dir, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	addr, err := freeAddress()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, args(addr, dir)...)
	cmd.Env = append([]string{"HOME=" + dir}, env...)
	child, err := binary.Start(cmd)
	if err != nil {
		return nil, err
	}
	err = child.WaitFor(b.ctx, func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
	if err != nil {
		child.Stop(os.Kill)
		return nil, err
	}
	return b.track(child, addr)
}

// tempDir makes a directory that lasts as long as the row.
func (b *bench) tempDir() (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	b.cleanup(func() { _ = os.RemoveAll(dir) })
	return dir, err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (p *process) url() string { return "http://" + p.addr }

func (p *process) resident() (bytes float64, err error) {
	memory, err := p.stats.MemoryInfo()
	if err != nil {
		return 0, err
	}
	return float64(memory.RSS), nil
}

// written returns the bytes that the process has written so far, or 0 if the system does not say.
func (p *process) written() float64 {
	counters, err := p.stats.IOCounters()
	if err != nil {
		return 0
	}
	return float64(counters.WriteBytes)
}

// cpuTime returns the user and system time that the processes have used so far.
func cpuTime(processes ...*process) (total time.Duration, err error) {
	for _, p := range processes {
		times, err := p.stats.Times()
		if err != nil {
			return 0, err
		}
		total += time.Duration((times.User + times.System) * float64(time.Second))
	}
	return total, nil
}
