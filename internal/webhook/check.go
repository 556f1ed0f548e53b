package webhook

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

const (
	maxURL   = 2048
	maxToken = 1024
)

var ntfyTopic = regexp.MustCompile(`^[\w-]{1,64}$`)

// newHook validates a request and returns its hook, with a new id and secret. No error repeats the URL.
func newHook(n wire.NewWebhook, guard *addressGuard) (*Hook, error) {
	key := make([]byte, 32)
	rand.Read(key)
	h := &Hook{
		ID: uuid.Must(uuid.NewV7()).String(), Secret: "whsec_" + base64.StdEncoding.EncodeToString(key),
		Name: trim(n.Name), URL: trim(n.URL), Token: trim(n.Token),
		Format: cmp.Or(strings.ToLower(trim(n.Format)), wire.FormatJSON),
	}
	if h.Name != "" {
		if err := checkName(h.Name); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(wire.WebhookFormats, h.Format) {
		return nil, fault.New(fault.Invalid, "format must be one of %s.", strings.Join(wire.WebhookFormats, ", "))
	}
	if len(h.Token) > maxToken || strings.ContainsFunc(h.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fault.New(fault.Invalid,
			"token must be at most 1,024 visible ASCII characters, without the word Bearer.")
	}
	if err := h.checkURL(guard); err != nil {
		return nil, err
	}
	if err := h.subscribe(n.Events); err != nil {
		return nil, err
	}
	if trim(n.Actor) != "" && !h.wants(wire.EventMessageAddressed) && !h.wants(wire.EventMessageCreated) {
		return nil, fault.New(fault.Invalid,
			"actor narrows message.addressed and message.created, and events has neither. "+
				"Add one, or leave actor out.").WithField("actor")
	}
	return h, nil
}

func checkName(name string) error {
	if name == "" || utf8.RuneCountInString(name) > maxName ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return fault.New(fault.Invalid, "name must be one line of 1 to 64 characters, such as CI.")
	}
	if _, leaks := secret.Detect(name); leaks {
		return fault.New(fault.LooksLikeSecret,
			"name looks like a credential, and others will see it. Say what the hook is for instead.")
	}
	return nil
}

func (h *Hook) checkURL(guard *addressGuard) error {
	if len(h.URL) > maxURL {
		return fault.New(fault.Invalid, "url has %d bytes, and the limit is 2,048.", len(h.URL))
	}
	target, err := url.Parse(h.URL)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" ||
		strings.ContainsAny(h.URL, " \x00") {
		return fault.New(fault.Invalid,
			"url must be a whole http or https address with no spaces, such as https://ntfy.sh/your-topic.")
	}
	if port, err := strconv.ParseUint(cmp.Or(target.Port(), "80"), 10, 16); err != nil || port == 0 {
		return fault.New(fault.Invalid, "The port in url must be from 1 to 65535.")
	}
	if h.Format == wire.FormatNtfy {
		target.Path = strings.TrimRight(target.Path, "/")
		if !ntfyTopic.MatchString(path.Base(target.Path)) {
			return fault.New(fault.Invalid,
				"An ntfy url ends in its topic, of 1 to 64 letters, digits, - or _: https://ntfy.sh/your-topic.")
		}
		h.URL = target.String()
	}
	return guard.checkHost(target.Hostname())
}

func (h *Hook) subscribe(events []string) error {
	known := strings.Join(wire.WebhookEvents, ", ")
	for _, event := range events {
		event = strings.ToLower(trim(event))
		if !slices.Contains(wire.WebhookEvents, event) {
			return fault.New(fault.Invalid, "A webhook has no event %.24q. It takes: %s.", event, known)
		}
		if !h.wants(event) {
			h.Events = append(h.Events, event)
		}
	}
	if len(h.Events) == 0 {
		return fault.New(fault.Invalid, "events is empty. Name at least one of: %s.", known).WithField("events")
	}
	return nil
}

func trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) }
