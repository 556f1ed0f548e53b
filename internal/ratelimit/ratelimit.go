// Package ratelimit keeps a token bucket for each key. Each node counts for itself.
package ratelimit

import (
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"aboard/internal/fault"
)

// minSweep is the least number of keys at which full buckets are dropped.
const minSweep = 1024

// Limiter is safe for concurrent use. A nil Limiter allows everything.
type Limiter struct {
	rate    rate.Limit
	burst   int
	refusal string

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	sweepAt int
}

// New returns a limiter that allows burst requests at once, and one more after each interval.
// refusal is the first sentence of its error, without the full stop.
func New(interval time.Duration, burst int, refusal string) *Limiter {
	return &Limiter{rate: rate.Every(interval), burst: burst, refusal: refusal, buckets: map[string]*rate.Limiter{}}
}

// NewForFailures returns the limiter for wrong credentials, whose key is the sender's address.
func NewForFailures() *Limiter {
	return New(6*time.Second, 20, "Too many attempts from this address have failed")
}

func (l *Limiter) bucket(key string, now time.Time) *rate.Limiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	if bucket := l.buckets[key]; bucket != nil {
		return bucket
	}
	if len(l.buckets) >= max(l.sweepAt, minSweep) {
		maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(l.burst) })
		l.sweepAt = 2 * len(l.buckets)
	}
	l.buckets[key] = rate.NewLimiter(l.rate, l.burst)
	return l.buckets[key]
}

// Take counts one request, or refuses it.
func (l *Limiter) Take(key string, now time.Time) error { return l.TakeN(key, now, 1) }

// TakeN counts a request that weighs as much as n, or refuses it.
func (l *Limiter) TakeN(key string, now time.Time, n int) error {
	if l == nil || l.bucket(key, now).AllowN(now, n) {
		return nil
	}
	return l.refuse(key, now, n)
}

// Attempt runs try unless the key is over its limit, and counts it only if its credential was wrong.
func (l *Limiter) Attempt(key string, now time.Time, try func() error) error {
	if l != nil && l.bucket(key, now).TokensAt(now) < 1 {
		return l.refuse(key, now, 1)
	}
	err := try()
	if l != nil && fault.Is(err, fault.Unauthorized) {
		l.bucket(key, now).AllowN(now, 1)
	}
	return err
}

func (l *Limiter) refuse(key string, now time.Time, n int) error {
	seconds := max(1, math.Ceil((float64(n)-l.bucket(key, now).TokensAt(now))/float64(l.rate)))
	problem := fault.New(fault.RateLimited, "%s. Try again in %.0f s.", l.refusal, seconds)
	problem.RetryAfter = time.Duration(seconds) * time.Second
	return problem
}
