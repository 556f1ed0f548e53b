package main

import "time"

const noNews = `"waiting":0,"since":{}`

func (b *bench) quiet() error {
	bare, err := b.startBare()
	if err != nil {
		return err
	}
	crew, err := b.startWithAgents("quiet", clients)
	if err != nil {
		return err
	}
	callers := func(name string, server *process, route, body string) *benchCase {
		var steps []step
		for _, a := range crew {
			raw, body := b.newRawClient(server, a.headers()...), []byte(body)
			steps = append(steps, func() (time.Duration, error) { return raw.call(route, body, noNews) })
		}
		return &benchCase{name: name, servers: []*process{server}, round: b.closedLoop(steps...)}
	}
	f, err := b.compare("Calls with no news by 32 clients",
		callers("bare net/http", bare, "POST /v1/inbox", "{}"),
		callers("aboard, inbox", crew[0].node, "POST /v1/inbox", "{}"),
		callers("aboard, whoami", crew[0].node, "GET /v1/whoami", ""))
	if err != nil {
		return err
	}
	b.atLeast("Calls with no news a second ÷ the bare handler's", min(f[1].rate, f[2].rate)/f[0].rate, 0.25)
	return nil
}
