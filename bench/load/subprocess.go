package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime/pprof"

	"aboard/internal/cli"
)

// The benchmark runs itself as a subprocess, to serve either the bare handler or aboard under a profiler.
const (
	roleVariable    = "LOAD_ROLE"
	profileVariable = "LOAD_PROFILE"
	bareAnswer      = `{"waiting":0,"since":{}}`
)

func runRole(role string) (status int) {
	var err error
	if role == "bare" {
		err = serveBare(os.Args[1])
	} else {
		status, err = serveProfiled(os.Getenv(profileVariable))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

func serveBare(addr string) error {
	//nolint:gosec // Bare means no timeouts either.
	return http.ListenAndServe(addr, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, bareAnswer)
	}))
}

func serveProfiled(path string) (int, error) {
	file, err := os.Create(path) //nolint:gosec // The path is the user's -profile.
	if err != nil {
		return 0, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return 0, err
	}
	status := cli.Main()
	pprof.StopCPUProfile()
	return status, file.Close()
}
