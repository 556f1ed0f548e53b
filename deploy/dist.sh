#!/usr/bin/env bash
# Builds release archives and their checksums into dist/.
#
#   deploy/dist.sh                 every platform
#   deploy/dist.sh linux/arm64     only these
#
# VERSION names the release; it defaults to what `git describe` says.
set -euo pipefail
cd "$(dirname "$0")/.."

(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}
version=${VERSION:-$(git describe --tags --always --dirty)}

rm -rf dist
for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=aboard_${version}_${os}_$arch
	mkdir -p "dist/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
		go build -trimpath -ldflags "-s -w -X aboard/internal/cli.release=$version" -o "dist/$name/" ./cmd/aboard
	cp -R README.md CHANGELOG.md CONTRIBUTING.md docs "dist/$name/"
	mkdir "dist/$name/bench"
	cp bench/README.md "dist/$name/bench/"
	if [[ $os == linux ]]; then
		cp deploy/aboard.service "dist/$name/"
	fi
	if [[ $os == windows ]]; then
		(cd dist && zip -qr "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	rm -r "dist/$name"
done

cd dist
shasum -a 256 aboard_* | tee SHA256SUMS
