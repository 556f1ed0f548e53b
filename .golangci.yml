version: "2"

run:
  timeout: 10m
  allow-serial-runners: true

linters:
  default: standard
  disable: [govet] # `go vet` is a step of its own
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - gosec
    - intrange
    - lll
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    errcheck:
      exclude-functions:
        - (*aboard/internal/boardtest.Response).Refused # an assertion, which gives the problem for a closer look
    gocritic:
      disabled-checks: [mapKey] # tables of untidy input have untidy keys
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    gosec:
      excludes:
        - G101 # takes the names of variables and the prefixes of keys for credentials
        - G104 # errcheck covers unchecked errors
        - G115 # flags every integer conversion
        - G204 # running the user's own commands is what `hold` and the hooks are for
        - G304 # so is opening the files that the user names
    # Imports point down the list in docs/architecture.md. Tests may start a whole server.
    depguard:
      rules:
        leaves:
          files: ["**/internal/{fault,handle,secret,glob,markup,wire,input,holdkey,ratelimit,phone}/*.go", "!$test"]
          list-mode: lax
          allow:
            - aboard/internal/fault
            - aboard/internal/glob
            - aboard/internal/handle
            - aboard/internal/input
            - aboard/internal/secret
            - aboard/internal/wire
          deny: [{ pkg: aboard/, desc: a leaf imports only other leaves }]
        db:
          files: ["**/internal/{db,pubsub}/**", "!$test"]
          list-mode: lax
          allow: [aboard/internal/db, aboard/internal/fault]
          deny: [{ pkg: aboard/, desc: these know nothing of what is stored }]
        kernel:
          files: ["**/internal/{store,presence,board}/*.go", "!$test"]
          list-mode: lax
          allow:
            - aboard/internal/db$
            - aboard/internal/pubsub
            - aboard/internal/store
            - aboard/internal/presence
            - aboard/internal/fault
            - aboard/internal/glob
            - aboard/internal/handle
            - aboard/internal/holdkey
            - aboard/internal/input
            - aboard/internal/markup
            - aboard/internal/secret
            - aboard/internal/wire
          deny: [{ pkg: aboard/, desc: the kernel reaches a feature only through board.Feature }]
        features:
          files:
            - "**/internal/{account,approval,directory,export,file,flags,inbox,loop,mail,memory,number,overlap}/**"
            - "**/internal/{redact,retry,search,stream,task,wake,webhook}/**"
            - "!$test"
          deny:
            - { pkg: aboard/internal/door, desc: imports point down }
            - { pkg: aboard/internal/server, desc: imports point down }
            - { pkg: aboard/internal/client, desc: imports point down }
            - { pkg: aboard/internal/kit, desc: imports point down }
            - { pkg: aboard/internal/cli$, desc: imports point down }
        doors:
          files: ["**/internal/door/**", "!$test"]
          deny:
            - { pkg: aboard/internal/db, desc: a door only calls operations }
            - { pkg: aboard/internal/pubsub, desc: a door only calls operations }
            - { pkg: aboard/internal/store, desc: a door only calls operations }
            - { pkg: aboard/internal/presence, desc: a door only calls operations }
            - { pkg: aboard/internal/server, desc: imports point down }
            - { pkg: aboard/internal/client, desc: imports point down }
            - { pkg: aboard/internal/kit, desc: imports point down }
            - { pkg: aboard/internal/cli$, desc: imports point down }
            - { pkg: aboard/internal/door/rest$, desc: a door imports no other door }
            - { pkg: aboard/internal/door/mcp$, desc: a door imports no other door }
            - { pkg: aboard/internal/door/memoryapi$, desc: a door imports no other door }
            - { pkg: aboard/internal/door/window$, desc: a door imports no other door }
        server:
          files: ["**/internal/server/**", "!$test"]
          deny:
            - { pkg: aboard/internal/client, desc: imports point down }
            - { pkg: aboard/internal/kit, desc: imports point down }
            - { pkg: aboard/internal/cli$, desc: imports point down }
        beside-agents:
          files: ["**/internal/client/**", "**/internal/kit/**", "!$test"]
          deny:
            - { pkg: aboard/internal/db, desc: clients speak HTTP only }
            - { pkg: aboard/internal/store, desc: clients speak HTTP only }
            - { pkg: aboard/internal/board, desc: clients speak HTTP only }
            - { pkg: aboard/internal/door, desc: clients speak HTTP only }
            - { pkg: aboard/internal/server, desc: clients speak HTTP only }
            - { pkg: aboard/internal/cli$, desc: clients speak HTTP only }
        client:
          files: ["**/internal/client/**", "!$test"]
          deny:
            - { pkg: aboard/internal/kit, desc: imports point down }
        cli:
          files: ["**/internal/cli/**", "!$test"]
          deny:
            - { pkg: aboard/internal/db, desc: commands reach the store through package server }
            - { pkg: aboard/internal/store, desc: commands reach the store through package server }
        start-up:
          files: ["**/internal/**", "**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/alecthomas/chroma, desc: its lexers load at start-up and a hook runs after every tool call }

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests make up credentials, seed their randomness and write executable files.
      - path: _test\.go$
        linters: [gosec]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [aboard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
