# Tests need only Go. `make ci` is the whole gate; see CONTRIBUTING.md.

.PHONY: build test lint format e2e clients bench dist ci clean

build:
	go build -o bin/ ./cmd/aboard

test:
	go test ./...

lint: e2e/node_modules
	go vet ./...
	golangci-lint run
	npm --prefix e2e run types
	npm --prefix e2e run lint

format: e2e/node_modules
	golangci-lint fmt
	npm --prefix e2e run format

e2e: e2e/node_modules
	npm --prefix e2e test
	npm --prefix e2e run test:window

clients:
	bash .ci/run clients terminals

bench:
	go run ./bench/load

dist:
	deploy/dist.sh

ci:
	bash .ci/run

clean:
	rm -rf bin dist e2e/binary/built e2e/test-results

e2e/node_modules: e2e/package-lock.json
	npm --prefix e2e ci
	touch $@
