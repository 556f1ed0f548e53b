package main

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/door"
	"aboard/internal/search"
	"aboard/internal/server"
	"aboard/internal/wire"
)

const (
	crewSize, projects = 1000, 100
	// Stale agents follow every project, and each of their hands stopped calling long ago.
	staleAgents, handsEach = 4, 250
	staleTagEvery          = 50
	fillers                = 250
)

// roster lists the actors of a filled board.
type roster struct {
	Crew        []agent
	StaleAgents []agent
	Session     string // the owner's
}

// nextInProject is the next agent of the same project.
func nextInProject(i int) int { return (i + projects) % crewSize }

// behind is how many messages the stale agents have missed on a board of this size.
func behind(size int) int { return max(size/10, min(size/2, 5000)) }

// filler writes a board's history by calling the operations directly, without HTTP.
type filler struct {
	roster
	ctx      context.Context
	services *door.Services
	corpus   *corpus
	callers  map[string]board.Caller
}

func (b *bench) fill(dir string, size int) (*roster, error) {
	store, err := db.Open(b.ctx, db.Options{Dir: dir})
	if err != nil {
		return nil, err
	}
	defer store.Close()
	f := &filler{
		ctx: b.ctx, corpus: b.corpus, callers: map[string]board.Caller{},
		services: server.NewServices(store, server.Options{Board: board.Options{URL: "http://localhost"}}),
	}
	for _, stage := range []func() error{
		f.addAgents,
		func() error { return f.postMessages(size-behind(size), false) },
		f.createStaleHands,
		func() error { return f.postMessages(behind(size), true) },
		f.index,
	} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return &f.roster, store.Close()
}

func (f *filler) addAgents() error {
	firstBoard, err := f.services.Accounts.Bootstrap(f.ctx, "", "owner")
	if err != nil {
		return err
	}
	_, code, _ := strings.Cut(firstBoard.Link, "#code=")
	signedIn, err := f.services.Accounts.Verify(f.ctx, "", code, "")
	if err != nil {
		return err
	}
	f.Session = signedIn.Session
	owner, err := f.services.Accounts.Authenticate(f.ctx, account.Credentials{Credential: f.Session})
	if err != nil {
		return err
	}
	var all []agent
	for i := range crewSize + staleAgents {
		boarded, err := f.services.Accounts.BoardAgent(f.ctx, owner, wire.NewAgent{
			Handle: fmt.Sprint("agent", i), Project: fmt.Sprint("project", i%projects),
		}, "")
		if err != nil {
			return err
		}
		all = append(all, agent{Handle: boarded.Actor.Handle, Channel: boarded.Subject.Channel, Token: boarded.Token})
	}
	f.Crew, f.StaleAgents = all[:crewSize], all[crewSize:]
	for _, a := range all {
		f.callers[a.Handle], err = f.services.Accounts.Authenticate(f.ctx,
			account.Credentials{Credential: a.Token, Hand: "main"})
		if err != nil {
			return err
		}
	}
	return nil
}

// postMessages posts as random agents, and then acknowledges their words. It posts concurrently, to benefit from group
// commit.
func (f *filler) postMessages(count int, tagStale bool) error {
	err := parallel(fillers, func(filler int) error {
		random := seeded(count + filler)
		for n := filler; n < count; n += fillers {
			from, opening := random.IntN(crewSize), ""
			if tagStale && random.IntN(staleTagEvery) == 0 {
				opening = "@" + f.StaleAgents[random.IntN(staleAgents)].Handle + " "
			} else if random.IntN(tagEvery) == 0 {
				opening = "@" + f.Crew[nextInProject(from)].Handle + " "
			}
			// With since off, a post does not gather news that nobody will read.
			caller := f.callers[f.Crew[from].Handle].Quiet()
			post := wire.Post{Body: f.corpus.body(random, opening), AllowSecret: true}
			if _, err := f.services.Core.Post(f.ctx, caller, f.Crew[from].Channel, post, ""); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return parallel(crewSize, func(i int) error { return f.ackAll(f.callers[f.Crew[i].Handle]) })
}

func (f *filler) createStaleHands() error {
	return parallel(staleAgents, func(i int) error {
		caller := f.callers[f.StaleAgents[i].Handle]
		for _, a := range f.Crew[:projects] {
			if _, err := f.services.Directory.Follow(f.ctx, caller, a.Channel, true); err != nil {
				return err
			}
		}
		for n := range handsEach {
			hand, err := caller.WithHand(fmt.Sprint("hand", n))
			if err == nil {
				err = f.ackAll(hand)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// index builds the search index, which a server would have done in the background.
func (f *filler) index() error {
	return f.services.Search.CatchUp(f.ctx, search.Transcript(f.callers[f.Crew[0].Handle].BoardID), 0)
}

func (f *filler) ackAll(c board.Caller) error {
	for {
		inbox, err := f.services.Inbox.List(f.ctx, c, wire.InboxQuery{Ack: true, Limit: new(200)})
		if err != nil || !inbox.More {
			return err
		}
	}
}

// parallel calls do(i) for each i below count, with bounded concurrency.
func parallel(count int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(fillers)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
