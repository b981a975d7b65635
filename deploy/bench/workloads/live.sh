#!/usr/bin/env bash
# Records two programs of many files, with V8's log, into the given folder, unless they are there.
set -euo pipefail

workloads=$(dirname -- "$(realpath -- "$0")")
mkdir -p "$1/live"
cd "$1/live"
cp "$workloads"/{eslint.js,babel.js,parse.js} .

for name in eslint babel; do
  [[ ! -f $name/complete ]] || continue
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix . acorn@8.15.0 eslint@9.39.1 @babel/core@7.28.5 @babel/preset-env@7.28.5
  rm -rf "$name"
  "$workloads/../../../hotline" record --output "$name" --no-symbols --no-source-maps node "$name.js" 25
  touch "$name/complete"
done
