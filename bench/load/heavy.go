package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"
)

// refusalPause is the time between two requests at the default rate limit.
const refusalPause = 10 * time.Millisecond

// heavyCaller paces and counts the calls of a case. The server may protect itself by refusing them.
type heavyCaller struct {
	ctx           context.Context
	end           time.Time
	done, refused atomic.Int64
	// notable is the first refusal that was not the rate limit's.
	notable atomic.Pointer[refusal]
}

var toleratedStatuses = []int{
	http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusUnprocessableEntity,
}

func (h *heavyCaller) running() bool { return h.ctx.Err() == nil && time.Now().Before(h.end) }

// count records the outcome of a call. It returns the error, unless that is a tolerated refusal.
func (h *heavyCaller) count(err error) error {
	if err == nil {
		h.done.Add(1)
		return nil
	}
	r, ok := errors.AsType[*refusal](err)
	if !ok || !slices.Contains(toleratedStatuses, r.status) {
		return err
	}
	h.refused.Add(1)
	if r.status != http.StatusTooManyRequests {
		h.notable.CompareAndSwap(nil, r)
	}
	return nil
}

// try makes one call, and pauses if it is refused.
func (h *heavyCaller) try(do step) error {
	_, err := do()
	if failure := h.count(err); failure != nil {
		return failure
	}
	if err != nil {
		time.Sleep(refusalPause)
	}
	return nil
}

// repeat makes the calls in turn, as fast as the server allows, until the time is up.
func (h *heavyCaller) repeat(calls ...step) error {
	for i := 0; h.running(); i++ {
		if err := h.try(calls[i%len(calls)]); err != nil {
			return err
		}
	}
	return nil
}

// volleys makes the calls all at once in each period, until the time is up.
func (h *heavyCaller) volleys(period time.Duration, calls []step) error {
	pace := time.NewTicker(period)
	defer pace.Stop()
	for ; h.running(); <-pace.C {
		if err := parallel(len(calls), func(i int) error { return h.try(calls[i]) }); err != nil {
			return err
		}
	}
	return nil
}
