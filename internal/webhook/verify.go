package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"aboard/internal/fault"
)

// signatureLife is how far from now a Standard Webhooks timestamp may be.
const signatureLife = 5 * time.Minute

// verify checks that a delivery's sender has the hook's secret, if there is one. Any one proof will do.
func (in *inboundHook) verify(header http.Header, body []byte, now time.Time) error {
	hub := firstHeader(header, "X-Hub-Signature-256", "X-Webhook-Signature")
	token := firstHeader(header, "X-Gitlab-Token")
	standard := firstHeader(header, standardwebhooks.HeaderWebhookSignature)
	switch {
	case in.Secret == "", token != "" && in.isToken(token), hub != "" && in.signedAsGitHub(hub, body):
		return nil
	case standard != "" && in.signedAsStandard(header, body):
		return checkTimestamp(header, now)
	case hub != "" || standard != "":
		return fault.New(fault.Forbidden,
			"The signature does not match. "+
				"Check that the sender has this hook's secret, and signs the body exactly as it is sent.")
	case token != "":
		return fault.New(fault.Forbidden, "X-Gitlab-Token does not match. Check that it is this hook's secret.")
	}
	return fault.New(fault.Forbidden,
		"This hook takes only signed deliveries. Send X-Hub-Signature-256: sha256= and the hex HMAC-SHA256 of "+
			"the body, a Standard Webhooks signature, or the secret in X-Gitlab-Token.")
}

// isToken compares digests, so that the time taken does not tell even the secret's length.
func (in *inboundHook) isToken(token string) bool {
	given, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(in.Secret))
	return hmac.Equal(given[:], want[:])
}

func (in *inboundHook) signedAsGitHub(signature string, body []byte) bool {
	mac := hmac.New(sha256.New, []byte(in.Secret))
	mac.Write(body)
	given, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(signature), "sha256="))
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

// signedAsStandard takes the secret as base64, as the scheme says, and then as the key itself, as some senders do.
func (in *inboundHook) signedAsStandard(header http.Header, body []byte) bool {
	matches := func(verifier *standardwebhooks.Webhook, err error) bool {
		return err == nil && verifier.VerifyIgnoringTimestamp(body, header) == nil
	}
	return matches(standardwebhooks.NewWebhook(in.Secret)) || matches(standardwebhooks.NewWebhookRaw([]byte(in.Secret)))
}

// checkTimestamp does what the library would, but by the board's clock.
func checkTimestamp(header http.Header, now time.Time) error {
	signedAt, err := strconv.ParseInt(header.Get(standardwebhooks.HeaderWebhookTimestamp), 10, 64)
	if err != nil || now.Sub(time.Unix(signedAt, 0)).Abs() > signatureLife {
		return fault.New(fault.Forbidden,
			"webhook-timestamp is over 5 minutes from the server's time. Check both clocks, and sign it again.")
	}
	return nil
}
