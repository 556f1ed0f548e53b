package server

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// serveMetrics serves /metrics on its own listener, and returns the function that records a request. It returns nil if
// no metrics listener is configured.
func (s *Server) serveMetrics(ctx context.Context) (func(route string, status int, took time.Duration), error) {
	if s.MetricsListen == "" {
		return nil, nil
	}
	listener, err := s.listen(ctx, "--metrics-listen", s.MetricsListen)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	requests := add.NewCounterVec(prometheus.CounterOpts{Name: "aboard_requests_total", Help: "Requests answered."},
		[]string{"route", "status"})
	seconds := add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "aboard_request_duration_seconds", Help: "Time to answer; a wait counts whole.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
	}, []string{"route"})
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "aboard_listeners", Help: "Open streams and pending waits."},
		func() float64 { return float64(s.services.Core.Presence.Count()) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "aboard_commits_total", Help: "Transactions committed."},
		func() float64 { return float64(s.Stats().Commits) })
	add.NewCounterFunc(
		prometheus.CounterOpts{Name: "aboard_writes_total", Help: "Operations written; several may share a commit."},
		func() float64 { return float64(s.Stats().Writes) })
	add.NewGauge(prometheus.GaugeOpts{
		Name: "aboard_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": s.Version},
	}).Set(1)

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	s.serve(listener, mux, nil)
	s.Log.InfoContext(ctx, "serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return func(route string, status int, took time.Duration) {
		route = cmp.Or(route, "none")
		requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		seconds.WithLabelValues(route).Observe(took.Seconds())
	}, nil
}
