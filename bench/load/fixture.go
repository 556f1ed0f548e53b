package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aboard/internal/client"
)

// fixture is a SQLite store with two boards: one that a recipe has filled, and one for a bystander.
type fixture struct {
	data      string
	size      int
	crew      []agent
	bystander agent
	owner     *client.Client
	node      *process
}

// recipe says how to fill a board over HTTP. size counts whatever the board has many of.
type recipe struct {
	name string
	size int
	fill func(*bench, *fixture) error
}

// tenth is the same board at a tenth of the size.
func (r recipe) tenth() recipe {
	r.size /= 10
	return r
}

// open starts a node on a copy of the recipe's store, which is filled once in a run.
func (b *bench) open(name string, r recipe, o nodeOptions) (*fixture, error) {
	key := fmt.Sprint(r.name, "-", r.size)
	if b.fixtures[key] == nil {
		began := time.Now()
		f := &fixture{data: filepath.Join(b.dir, key), size: r.size / b.shrink}
		if err := b.scoped(func() error { return b.build(f, key, r) }); err != nil {
			_ = os.RemoveAll(f.data)
			return nil, fmt.Errorf("fill a board with %s: %w", r.name, err)
		}
		if took := time.Since(began); took > 5*time.Second {
			fmt.Printf("  (Filling a board with %s took %s.)\n", r.name, took.Round(time.Second))
		}
		b.fixtures[key] = f
	}
	f := *b.fixtures[key]
	dir, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, os.DirFS(f.data)); err != nil {
		return nil, err
	}
	if err := flush(dir); err != nil {
		return nil, err
	}
	if f.node, err = b.startAboardWith(name, store{data: dir}, o); err != nil {
		return nil, err
	}
	f.data, f.owner, f.crew = dir, client.New(f.node.url(), f.owner.Credential), slices.Clone(f.crew)
	f.bystander.node = f.node
	for i := range f.crew {
		f.crew[i].node = f.node
	}
	return &f, nil
}

func (b *bench) build(f *fixture, key string, r recipe) (err error) {
	s := store{data: f.data}
	if f.node, err = b.startAboard("fill-"+key, s); err != nil {
		return err
	}
	if f.owner, err = b.signIn(f.node, f.node.code); err != nil {
		return err
	}
	neighbour, err := b.anotherOwner(f.node, s, 0)
	if err != nil {
		return err
	}
	if f.bystander, err = b.addAgent(f.node, neighbour, "bystander", "elsewhere"); err != nil {
		return err
	}
	return r.fill(b, f)
}

// flush puts a directory's files on disk, so that the server's first sync does not pay for the copying.
func flush(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		err = file.Sync()
		if _ = file.Close(); err != nil {
			return err
		}
	}
	return nil
}
