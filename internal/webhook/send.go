package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

const (
	// attemptTimeout bounds one attempt.
	attemptTimeout = 15 * time.Second
	// maxRetryAfter caps a receiver's Retry-After, and defaultRetryAfter applies to a 429 that has none.
	maxRetryAfter     = 24 * time.Hour
	defaultRetryAfter = 5 * time.Second
	maxResponseBytes  = 4 << 10
)

// sender makes attempts.
type sender struct {
	guard  *addressGuard
	client *http.Client
}

// newSender returns a sender that dials only what its guard allows. It uses no
// proxy and follows no redirect, since either would go where the guard has not looked.
func newSender(guard *addressGuard) *sender {
	return &sender{guard: guard, client: &http.Client{
		Timeout:       attemptTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            (&net.Dialer{Control: guard.control, Timeout: attemptTimeout}).DialContext,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    attemptTimeout,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}}
}

// close drops the connections that are kept for the next attempt.
func (s *sender) close() { s.client.CloseIdleConnections() }

// send makes one attempt at the delivery with this id.
func (s *sender) send(ctx context.Context, h *Hook, id string, p *wire.WebhookPayload, now time.Time) outcome {
	request, err := h.request(ctx, id, p, now)
	if err != nil {
		return outcome{Problem: "The webhook's URL or secret cannot be used. Make the webhook again.", gone: true}
	}
	answer, err := s.client.Do(request)
	if err != nil {
		return outcome{Problem: describeTransportError(err)}
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(answer.Body, maxResponseBytes)) // The status decides the outcome.
	o := classifyResponse(h, answer, body, now)
	if p.Type == wire.EventPushWithdrawn && (o.final || o.Status == http.StatusNotImplemented) {
		return outcome{Status: o.Status, final: true, harmless: true, Problem: fmt.Sprintf(
			"The receiver answered %d, so the push stays. Withdrawing one needs ntfy 2.16 or later.", o.Status)}
	}
	return o
}

func (h *Hook) request(ctx context.Context, id string, p *wire.WebhookPayload, now time.Time) (*http.Request, error) {
	body, header := formats[h.Format].write(p)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if p.Type == wire.EventPushWithdrawn {
		request.Method, request.URL = http.MethodDelete, request.URL.JoinPath(sequenceID(p))
	}
	signer, err := standardwebhooks.NewWebhook(h.Secret)
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(id, now, body)
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	header.Set("User-Agent", "aboard-webhooks/1")
	if h.Token != "" {
		header.Set("Authorization", "Bearer "+h.Token)
	}
	if query := request.URL.Query(); h.Format == wire.FormatDiscord {
		query.Set("wait", "true") // Or it reports success for a message that it then drops.
		request.URL.RawQuery = query.Encode()
	}
	request.Header = header
	return request, err
}

// describeTransportError describes a transport error without quoting it, since its text contains the URL.
func describeTransportError(err error) string {
	if refused, ok := errors.AsType[*fault.Problem](err); ok {
		return refused.Detail
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "The host's name could not be looked up."
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "The receiver's TLS certificate is not trusted."
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return fmt.Sprintf("The receiver did not answer within %.0f seconds.", attemptTimeout.Seconds())
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return "The receiver could not be connected to."
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return "The receiver speaks http, and the URL says https."
	}
	return "The connection broke before the receiver answered."
}

// What ntfy's codes add to a 429, which it sends with no Retry-After.
const (
	ntfyDailyQuota   = 42908
	ntfyFailedLogins = 42909
)

func classifyResponse(h *Hook, answer *http.Response, body []byte, now time.Time) outcome {
	status := answer.StatusCode
	o := outcome{Status: status}
	if status/100 == 2 {
		return o
	}
	var detail struct {
		Code       int     `json:"code"`
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &detail) // Most answers have neither.
	o.retryAfter = max(retryAfter(answer.Header.Get("Retry-After"), now), seconds(detail.RetryAfter))
	// A program's 4xx may be a bug that gets fixed, so it is retried. From ntfy, Slack or Discord it is final.
	o.final = h.forPeople() && status < http.StatusInternalServerError && status != http.StatusRequestTimeout &&
		status != http.StatusTooManyRequests

	advice := ""
	switch {
	case status == http.StatusGone, status == http.StatusNotFound && formats[h.Format].goneIfNotFound:
		o.gone, advice = true, " This URL takes no more deliveries."
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		advice = " Check the URL and the token."
	case status/100 == 3:
		advice = " Redirects are not followed: make the webhook with the final URL."
	case status != http.StatusTooManyRequests:
	case h.Format == wire.FormatNtfy && detail.Code == ntfyDailyQuota:
		o.retryAfter, advice = max(o.retryAfter, time.Hour), " The day's quota of messages is used up."
	case h.Format == wire.FormatNtfy && detail.Code == ntfyFailedLogins:
		o.retryAfter, advice = max(o.retryAfter, 10*time.Minute), " Too many logins have failed: check the token."
	case o.retryAfter == 0:
		o.retryAfter = defaultRetryAfter
	}
	answered := fmt.Sprintf("The receiver answered %d %s", status, http.StatusText(status))
	o.Problem = strings.TrimSpace(answered) + "." + advice
	return o
}

func retryAfter(header string, now time.Time) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return seconds(at.Sub(now).Seconds())
	}
	count, _ := strconv.ParseFloat(header, 64) // An invalid header gives 0.
	return seconds(count)
}

func seconds(count float64) time.Duration {
	if count > 0 {
		return time.Duration(min(count, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
