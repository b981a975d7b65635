#!/usr/bin/env bash
# agent-soak.sh [MINUTES]: runs an agent with its defaults on a busy Node.js and on processes that come and go, stops
# the broker for a minute, and prints what the agent uses. Needs Node.js and free port 19092.
set -euo pipefail

minutes=${1:-20}
home=$(realpath -- "$(dirname -- "$0")/../..")
kafka=(--bootstrap 127.0.0.1:19092)
scratch=$(mktemp -d)
cd "$scratch"
cp "$home"/deploy/testkit/src/programs/{inlining,scramble}.js .
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$scratch"' EXIT

start_broker() {
  HOTLINE_JAVA_OPTS=-Xmx512m "$home/hotline" broker --port 19092 --data kafka 2>>broker.log &
  broker=$!
}

of_agent() {
  awk "$2" "/proc/$agent/$1"
}

"$home/hotline" --help >/dev/null
start_broker
HOTLINE_JAVA_OPTS=-Xmx512m "$home/hotline" resolver "${kafka[@]}" --store store --store-size 128M 2>resolver.log &
mkfifo go
(
  trap 'kill $(jobs -p); exit' TERM
  read -r <go
  export NODE_OPTIONS="--perf-prof --interpreted-frames-native-stack --require $home/deploy/node/log-code.cjs"
  HOTLINE_SERVICE=steady node inlining.js Infinity &
  while sleep 3; do HOTLINE_SERVICE=brief node inlining.js 500; done
) &
workload=$!
until [[ -s resolver.log ]]; do sleep 1; done
"$home/hotline" agent --pid "$workload" "${kafka[@]}" --cache cache 2>agent.log &
agent=$!
until [[ -s agent.log ]]; do sleep 0.2; done

"$home/hotline" top "${kafka[@]}" --service steady --follow >top.log 2>&1 &
echo >go
SECONDS=0
until grep -q 'scramble.js:3' top.log; do sleep 0.2; done
echo "The hot line showed in top after $SECONDS s."
kill $!

last_ticks=0
for ((minute = 1; minute <= minutes; minute++)); do
  sleep $((60 * minute - SECONDS))
  # shellcheck disable=SC2016
  {
    ticks=$(of_agent stat '{ print $14 + $15 }')
    printf 'minute %d: %d MB, at most %d; %d ms of CPU; %d open files; %d MB on disk\n' "$minute" \
      $(($(of_agent status '/VmRSS/ { print $2 }') * 1024 / 1000000)) $(($(of_agent status '/VmHWM/ { print $2 }') * 1024 / 1000000)) \
      $((10 * (ticks - last_ticks))) "$(find "/proc/$agent/fd" -type l | wc -l)" "$(du -cm ./*.dump isolate-* | awk 'END { print $1 }')"
  }
  last_ticks=$ticks
  if ((minute == 3)); then kill "$broker"; fi
  if ((minute == 4)); then start_broker; fi
done

# shellcheck disable=SC2016
echo "The steady program has had $(awk '{ print ($14 + $15) / 100 }' "/proc/$(pgrep -o -P "$workload")/stat") s of CPU."
kill "$agent"
wait "$agent" || true
sleep 12
"$home/hotline" top "${kafka[@]}" --service steady --limit 3
cat agent.log
