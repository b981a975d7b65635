#!/usr/bin/env bash
# before.sh FOLDER [fleet] puts the release that figures are compared with in FOLDER/before. With `fleet`, it also
# runs that release's own benchmark of a fleet, once, into FOLDER/before/figures.
set -euo pipefail

release=d615571
home=$(realpath -- "$(dirname -- "$0")/../../..")
mkdir -p "$1"
cd "$1"

if [[ ! -f before/hotline ]]; then
  mkdir -p before/target/workloads
  git -C "$home" archive "$release" | tar -x -C before
  for name in typescript javac acorn cpython; do ln -sfn "$PWD/$name" before/target/workloads; done
fi
[[ ${2:-} == fleet && ! -f before/figures ]] || exit 0

echo "Measuring release $release, which takes 20 minutes, 24 GB of memory and 45 GB of disk ..." >&2
before/hotline bench broker >before/figures.part
mv before/figures.part before/figures
rm -rf before/target/workloads/fleet
