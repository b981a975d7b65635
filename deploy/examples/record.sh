#!/usr/bin/env bash
# Records routes/app.js again, and replaces the capture that `./hotline demo` replays.
# Usage: record.sh [NODE]. Needs Linux perf, Python 3, binutils, libc's debug files and a Node.js that has its symbols.
set -euo pipefail
export DEBUGINFOD_URLS=

examples=$(dirname -- "$(realpath -- "$0")")
node=$(realpath -- "$(command -v "${1:-node}")")
# A recording holds the paths of its files, so the program, Node.js and its libraries all run from a folder that says
# nothing about this machine. No other machine has another build at those paths to warn of.
scratch=/tmp/routes
mkdir "$scratch"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir lib
cp "$examples/routes/app.js" .
cp "$node" lib/node
ldd "$node" | grep -o '/[^ ]*' | xargs cp --target-directory lib
# The copy of the loader starts Node.js, and this link gives the process its usual name.
ln -s lib/ld-linux* node

# -k mono gives the samples the jitdump's clock, and -g records stacks. --all-user leaves out the kernel's addresses.
# In Maglev's code, Node.js 26 has the call of sort() at the line of the loop around it, so that tier is left out.
perf record --output perf.data -e cpu-clock --all-user -F 999 -k mono -g --buildid-mmap --no-buildid-cache -- \
  ./node --library-path "$scratch/lib" lib/node --perf-prof --interpreted-frames-native-stack --log-code --no-maglev app.js

# Native frames lose their lines. All other rows must stay as they are.
rows() {
  "$examples/../../hotline" analyze . --format tsv --cache "$scratch/cache" | grep -v $'\tnative\t'
}
rows >whole.tsv
python3 "$examples/shrink.py" whole.tsv
rm -r lib
diff <(sort whole.tsv) <(rows | sort)

rm -f "$examples"/routes/{jit-*.dump,isolate-*.log,*.debug}
install -m 644 perf.data jit-*.dump isolate-*.log ./*.debug "$examples/routes"
