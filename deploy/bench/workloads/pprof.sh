#!/usr/bin/env bash
# pprof.sh FOLDER puts the program behind `go tool pprof` there, so that timing it does not time Go's build of it.
set -euo pipefail

[[ ! -x $1/pprof ]] || exit 0
PATH=$PATH:$1/go/bin
command -v go >/dev/null || micromamba create -y -q -p "$1/go" -c conda-forge go-nocgo=1.26
GOTOOLCHAIN=local go build -o "$1/pprof" cmd/pprof
