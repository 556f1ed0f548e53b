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
	// Timeout bounds one attempt.
	Timeout = 15 * time.Second
	// maxRest bounds what a receiver can ask for, and usualRest is for one that says "too fast" and no more.
	maxRest   = 24 * time.Hour
	usualRest = 5 * time.Second
	maxAnswer = 4 << 10
)

// Sender makes attempts.
type Sender struct {
	Guard  *Guard
	client *http.Client
}

// NewSender returns a sender that dials only what its guard allows. It uses no
// proxy and follows no redirect, since either would go where the guard has not looked.
func NewSender(guard *Guard) *Sender {
	return &Sender{Guard: guard, client: &http.Client{
		Timeout:       Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            (&net.Dialer{Control: guard.control, Timeout: Timeout}).DialContext,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    Timeout,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}}
}

// Close drops the connections that are kept for the next attempt.
func (s *Sender) Close() { s.client.CloseIdleConnections() }

// Send makes one attempt at the delivery with this id.
func (s *Sender) Send(ctx context.Context, h *Hook, id string, p *wire.WebhookPayload, now time.Time) Outcome {
	request, err := h.request(ctx, id, p, now)
	if err != nil {
		return Outcome{Problem: "The webhook's URL or secret cannot be used. Make the webhook again.", gone: true}
	}
	answer, err := s.client.Do(request)
	if err != nil {
		return Outcome{Problem: unanswered(err)}
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(answer.Body, maxAnswer)) // The status has decided already.
	return judge(h, answer, body, now)
}

func (h *Hook) request(ctx context.Context, id string, p *wire.WebhookPayload, now time.Time) (*http.Request, error) {
	body, header := formats[h.Format].write(p)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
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

// unanswered explains a failure without its text, which holds the URL.
func unanswered(err error) string {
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
		return fmt.Sprintf("The receiver did not answer within %.0f seconds.", Timeout.Seconds())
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

func judge(h *Hook, answer *http.Response, body []byte, now time.Time) Outcome {
	status := answer.StatusCode
	o := Outcome{Status: status}
	if status/100 == 2 {
		return o
	}
	var detail struct {
		Code       int     `json:"code"`
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &detail) // Most answers have neither.
	o.rest = max(retryAfter(answer.Header.Get("Retry-After"), now), seconds(detail.RetryAfter))
	// A program's refusal may be a bug that gets mended. The services' refusals stand.
	o.final = h.ForPeople() && status < http.StatusInternalServerError && status != http.StatusRequestTimeout &&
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
		o.rest, advice = max(o.rest, time.Hour), " The day's quota of messages is used up."
	case h.Format == wire.FormatNtfy && detail.Code == ntfyFailedLogins:
		o.rest, advice = max(o.rest, 10*time.Minute), " Too many logins have failed: check the token."
	case o.rest == 0:
		o.rest = usualRest
	}
	answered := fmt.Sprintf("The receiver answered %d %s", status, http.StatusText(status))
	o.Problem = strings.TrimSpace(answered) + "." + advice
	return o
}

func retryAfter(header string, now time.Time) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return seconds(at.Sub(now).Seconds())
	}
	count, _ := strconv.ParseFloat(header, 64) // What is no number asks for nothing.
	return seconds(count)
}

func seconds(count float64) time.Duration {
	if count > 0 {
		return time.Duration(min(count, maxRest.Seconds()) * float64(time.Second))
	}
	return 0
}
