#!/usr/bin/env bash
# record.sh FOLDER [NAME...] records the benchmarks' programs, or only those named, unless they are in the folder.
set -euo pipefail

workloads=$(dirname -- "$(realpath -- "$0")")
home=$(realpath -- "$workloads/../../..")
mkdir -p "$1"
cd "$1"
export DEBUGINFOD_URLS=

wanted=${*:2}

is_missing() {
  [[ ! -f $1/complete && " ${wanted:-$1} " == *" $1 "* ]] || return 1
  echo "Recording $1 ..." >&2
  rm -rf "$1"
}

# record NAME HERTZ COMMAND...
record() {
  (cd "$1" && perf record -q -e cpu-clock -F "$2" -k mono -g --no-buildid-cache -- "${@:3}" && touch complete)
}

for program in typescript:100 acorn:40; do
  name=${program%:*}
  is_missing "$name" || continue
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix . typescript@5.9.3 acorn@8.15.0
  mkdir "$name"
  cp "$workloads/$name.js" "$name/app.js"
  record "$name" 999 node --perf-prof --interpreted-frames-native-stack app.js "${program#*:}"
done

if is_missing cpython; then
  # This build has both frame pointers and DWARF.
  python=$home/target/runtimes/python315
  [[ -d $python ]] || micromamba create -y -q -p "$python" -c conda-forge python=3.15
  mkdir cpython
  record cpython 9999 "$python/bin/python3" "$workloads/compiles.py" 101
fi

if is_missing stack-copies; then
  # Debian's own Python has no frame pointers. The recording takes nearly a gigabyte.
  mkdir stack-copies
  (
    cd stack-copies
    perf record -q -e cpu-clock -F 9999 -m 64M -k mono --call-graph dwarf --no-buildid-cache -- \
      /usr/bin/python3 "$workloads/compiles.py" 10
    touch complete
  )
fi

if is_missing python-frames; then
  "$home/hotline" record --output python-frames -- /usr/bin/python3 "$workloads/unparses.py" 60 >/dev/null
  touch python-frames/complete
fi

if is_missing brief-nodes; then
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix . typescript@5.9.3 acorn@8.15.0
  mkdir brief-nodes
  cp "$workloads/acorn.js" brief-nodes/app.js
  record brief-nodes 999 xargs -a <(yes 0.2 | head -n 100) -n 1 node --perf-prof --interpreted-frames-native-stack app.js
fi

if is_missing javac; then
  "$workloads/jvm.sh" "$PWD"
  "$home/hotline" record --output javac --sampler perf -- "$JAVA_HOME/bin/java" -Xmx512m -cp jvm Compiles 120s @jvm/arguments >/dev/null
  touch javac/complete
fi
