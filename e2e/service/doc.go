// Package service tests `aboard service` with the real program, in a temporary home and under a fake systemd.
package service
