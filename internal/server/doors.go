package server

import (
	"net/http"

	"aboard/internal/door/mcp"
	"aboard/internal/door/memoryapi"
	"aboard/internal/door/rest"
	"aboard/internal/door/window"
)

func (s *Server) doors() http.Handler {
	mux := http.NewServeMux()
	rest.Mount(mux, s.services)
	memoryapi.Mount(mux, s.services)
	tools := mcp.New(s.services, s.Version)
	mux.Handle("/mcp", tools)
	mux.Handle("/mcp/{$}", tools)
	mux.Handle("/", window.New(s.services, window.Options{Mail: s.SMTP != ""}))
	return mux
}
