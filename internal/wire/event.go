package wire

// Durable events. Each takes a seq, and is replayed to a stream that resumes.
const (
	EventMessageCreated  = "message.created"
	EventMessageDeleted  = "message.deleted"
	EventRedacted        = "redacted"
	EventTaskUpdated     = "task.updated"
	EventChannelCreated  = "channel.created"
	EventChannelUpdated  = "channel.updated"
	EventChannelArchived = "channel.archived"
	EventChannelRestored = "channel.restored"
	EventLoopDetected    = "loop.detected"
	EventActorJoined     = "actor.joined"
	EventActorRetired    = "actor.retired"
	EventBoardPaused     = "board.paused"
	EventBoardResumed    = "board.resumed"
	// EventReset says that the board was restored to an earlier state, so a reader's cached data may be invalid.
	EventReset = "reset"
)

// Transient events. They reach the streams that are open, and are never replayed.
const (
	EventStatus   = "status"
	EventPresence = "presence"
	EventRead     = "read"
	// EventFlagDismissed goes to people only.
	EventFlagDismissed = "flag.dismissed"
	// EventChanged goes to people only. It has no data: memory, a webhook or something that admins manage has changed.
	EventChanged = "changed"
)

// EventData is the data of any event. Which fields are set depends on the event.
type EventData struct {
	Message   *Message `json:"message,omitempty"`
	Addressed *bool    `json:"addressed,omitempty"`
	Messages  []int64  `json:"messages,omitzero"`
	Channel   *Channel `json:"channel,omitempty"`
	Actor     *Actor   `json:"actor,omitempty"`
	By        string   `json:"by,omitempty"`
}
