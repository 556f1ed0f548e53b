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
          files: ["**/internal/{fault,handle,secret,glob,markup,hub,wire}/*.go", "!$test"]
          list-mode: lax
          allow: [aboard/internal/fault]
          deny: [{ pkg: aboard/, desc: a leaf knows nothing of the rest }]
        db:
          files: ["**/internal/db/**", "!$test"]
          list-mode: lax
          allow: [aboard/internal/db, aboard/internal/fault]
          deny: [{ pkg: aboard/, desc: the store knows nothing of what it stores }]
        features:
          files: ["**/internal/board/*/*.go", "!$test"]
          deny:
            - { pkg: aboard/internal/board$, desc: operations call features and not the reverse }
        board:
          files: ["**/internal/board/**", "**/internal/mail/**", "!$test"]
          deny:
            - { pkg: aboard/internal/door, desc: imports point down }
            - { pkg: aboard/internal/server, desc: imports point down }
            - { pkg: aboard/internal/client, desc: imports point down }
            - { pkg: aboard/internal/kit, desc: imports point down }
            - { pkg: aboard/internal/cli$, desc: imports point down }
        doors:
          files: ["**/internal/door/**", "!$test"]
          deny:
            - { pkg: aboard/internal/db, desc: a door calls the operations of package board }
            - { pkg: aboard/internal/pubsub, desc: a door calls the operations of package board }
            - { pkg: aboard/internal/board/, desc: a door calls the operations of package board }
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
            - { pkg: aboard/internal/board/, desc: commands reach the store through package server }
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
