package wire

import "time"

// Events that are sent only to webhooks.
const (
	EventMessageFlagged   = "message.flagged"
	EventMessageAddressed = "message.addressed"
	// EventWebhookTest is sent on request, whatever a webhook subscribes to.
	EventWebhookTest = "webhook.test"
	// EventPushWithdrawn names the delivery that takes a flag's push back from ntfy. Its seq is the flag's.
	EventPushWithdrawn = "push.withdrawn"
)

// WebhookEvents lists what a webhook can subscribe to.
var WebhookEvents = []string{
	EventMessageFlagged, EventMessageAddressed, EventMessageCreated, EventTaskUpdated, EventActorJoined,
	EventLoopDetected,
}

// The formats of a webhook.
const (
	FormatJSON    = "json"
	FormatNtfy    = "ntfy"
	FormatSlack   = "slack"
	FormatDiscord = "discord"
)

// WebhookFormats lists every format.
var WebhookFormats = []string{FormatJSON, FormatNtfy, FormatSlack, FormatDiscord}

// The states of a webhook.
const (
	WebhookActive   = "active"
	WebhookFailing  = "failing"
	WebhookDisabled = "disabled"
)

// The states of a delivery.
const (
	DeliveryPending   = "pending"
	DeliveryDelivered = "delivered"
	DeliveryFailed    = "failed"
	DeliveryCancelled = "cancelled" // its message was deleted, or the flag of its push closed, first
)

// Codes of warnings about webhooks.
const (
	WarnWebhookFailing = "webhook_failing"
	WarnWebhookOff     = "webhook_off"
	WarnLocalURL       = "local_url"
)

// NewWebhook subscribes a URL to events.
//
//nolint:lll // A struct tag cannot be wrapped.
type NewWebhook struct {
	URL     string   `json:"url" doc:"Kept as a secret: no answer gives more of it than its host."`
	Name    string   `json:"name,omitempty" doc:"Tells it from others to the same host. At most 64 characters."`
	Events  []string `json:"events" doc:"Any of message.flagged, message.addressed, message.created, task.updated, actor.joined and loop.detected."`
	Format  string   `json:"format,omitempty" doc:"ntfy, slack, discord, or json by default."`
	Channel string   `json:"channel,omitempty" doc:"Leave out what happens in other channels."`
	Actor   string   `json:"actor,omitempty" doc:"Narrow message.addressed and message.created to what addresses this actor."`
	Token   string   `json:"token,omitempty" doc:"Sent as Authorization: Bearer, such as an ntfy access token."`
}

// Webhook is a subscription, without its secrets.
type Webhook struct {
	ID           string     `json:"id"`
	Name         string     `json:"name,omitempty"`
	Host         string     `json:"host"`
	Format       string     `json:"format" enum:"json,ntfy,slack,discord"`
	Events       []string   `json:"events"`
	Channel      string     `json:"channel,omitempty"`
	Archived     bool       `json:"archived,omitempty" doc:"Its channel is archived, so nothing more is said there."`
	Actor        string     `json:"actor,omitempty"`
	Retired      bool       `json:"retired,omitempty" doc:"Its actor has left, so nothing more is addressed to them."`
	By           string     `json:"by" doc:"The webhook sees what this person may read."`
	CreatedAt    time.Time  `json:"createdAt"`
	State        string     `json:"state" enum:"active,failing,disabled"`
	Problem      string     `json:"problem,omitempty" doc:"Why the last attempt failed."`
	FailingSince *time.Time `json:"failingSince,omitempty"`
	DeliveredAt  *time.Time `json:"deliveredAt,omitempty" doc:"The last success."`
	Pending      int        `json:"pending" doc:"Deliveries that wait to be sent."`
}

// Subscribed is a new webhook, and the secret that signs its deliveries. No later response has the secret.
type Subscribed struct {
	Webhook Webhook `json:"webhook"`
	Secret  string  `json:"secret"`
	Tail
}

// OneWebhook is an answer about one webhook.
type OneWebhook struct {
	Webhook Webhook `json:"webhook"`
	Tail
}

// Webhooks lists a board's webhooks, oldest first.
type Webhooks struct {
	Webhooks []Webhook `json:"webhooks"`
	Tail
}

// WebhookChange turns a webhook on or off.
type WebhookChange struct {
	Enabled *bool `json:"enabled" nullable:"false"`
}

// Delivery is the sending of one event to one webhook.
type Delivery struct {
	ID        string     `json:"id" doc:"The webhook-id header of every attempt."`
	Event     string     `json:"event"`
	Seq       int64      `json:"seq,omitempty" doc:"The event's; for a message, the message's."`
	To        string     `json:"to,omitempty"`
	State     string     `json:"state" enum:"pending,delivered,failed,cancelled"`
	Attempts  int        `json:"attempts"`
	Status    int        `json:"status,omitempty" doc:"The HTTP status of the last answer."`
	Problem   string     `json:"problem,omitempty"`
	CreatedAt time.Time  `json:"createdAt"`
	TriedAt   *time.Time `json:"triedAt,omitempty"`
	NextAt    *time.Time `json:"nextAt,omitempty"`
}

// OneDelivery is a delivery's state after an attempt.
type OneDelivery struct {
	Delivery Delivery `json:"delivery"`
	Tail
}

// Deliveries is a page of a webhook's log, newest first.
type Deliveries struct {
	Deliveries []Delivery `json:"deliveries"`
	More       bool       `json:"more"`
	Tail
}

// WebhookPayload is the body of a delivery in the json format.
type WebhookPayload struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      WebhookData `json:"data"`
}

// WebhookData is an event's data, with what a receiver outside the board needs besides.
type WebhookData struct {
	EventData
	Board  Board  `json:"board"`
	URL    string `json:"url"`
	To     string `json:"to,omitempty"`
	Notice string `json:"notice,omitempty"`
}

// NewInboundHook asks for a URL at which another system can write to the board.
type NewInboundHook struct {
	Name    string `json:"name" doc:"Shown as the source of what it posts."`
	Channel string `json:"channel,omitempty" doc:"Post a summary of each delivery here."`
	Secret  string `json:"secret,omitempty" doc:"Take only deliveries that X-Hub-Signature-256 signs with this."`
}

// InboundHook describes an inbound hook, without its secret URL.
type InboundHook struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Channel    string     `json:"channel,omitempty"`
	Archived   bool       `json:"archived,omitempty" doc:"Its channel is archived, so it only keeps notes."`
	Signed     bool       `json:"signed"`
	By         string     `json:"by"`
	CreatedAt  time.Time  `json:"createdAt"`
	ReceivedAt *time.Time `json:"receivedAt,omitempty" doc:"The last delivery."`
}

// OpenedHook is a new inbound hook and its URL. No later response contains the URL.
type OpenedHook struct {
	Hook InboundHook `json:"hook"`
	URL  string      `json:"url"`
	Tail
}

// InboundHooks lists a board's inbound hooks, oldest first.
type InboundHooks struct {
	Hooks []InboundHook `json:"hooks"`
	Tail
}

// Received answers a delivery to an inbound hook.
type Received struct {
	OK        bool   `json:"ok"`
	Note      string `json:"note" doc:"The id of the note that holds it."`
	Duplicate bool   `json:"duplicate" doc:"Its delivery id had been taken before, so nothing was written."`
}
