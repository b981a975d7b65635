#!/usr/bin/env bash
# Fuzzes each parser in turn: deploy/fuzz.sh [SECONDS [TARGET ...]]. It needs JAVA_HOME set to a JDK 25.
# Logs, corpora and failing inputs go to target/fuzz/TARGET. NO_BUILD=1 uses the last build.
set -euo pipefail
cd "$(dirname -- "$0")/.."
home=$PWD
seconds=${1:-60}
wanted=" ${*:2} "
status=0
# Most inputs are written to a file, and a disk would set the pace.
scratch=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$scratch"' EXIT

[[ -n ${NO_BUILD:-} ]] || mvn --batch-mode --quiet --projects ingest/gateway,deploy/web --also-make -DskipTests \
  package dependency:build-classpath -Dmdep.outputFile=target/test-classpath

while read -r source; do
  built=$home/${source%%/src/*}/target
  class=${source#*/java/}
  class=${class%.java}
  while read -r target; do
    [[ $wanted == "  " || $wanted == *" $target "* ]] || continue
    mkdir -p "target/fuzz/$target"
    # The small heap makes a finding of any allocation that an input's numbers alone can ask for.
    (cd "target/fuzz/$target" && exec "$JAVA_HOME/bin/java" "@$home/deploy/jvm.options" -Xmx256m -XX:+UseSerialGC \
      -XX:TieredStopAtLevel=1 -Dhotline.fuzz.replayEvery=16 \
      -XX:+EnableDynamicAgentLoading -XX:-OmitStackTraceInFastThrow "-Djava.io.tmpdir=$scratch" "-Dhotline.home=$home" \
      -cp "$built/test-classes:$built/classes:$(<"$built/test-classpath")" com.code_intelligence.jazzer.Jazzer \
      "--target_class=${class//\//.}" "--target_method=$target" '--instrumentation_includes=dev.hotline.**' \
      "--max_duration=${seconds}s" --keep_going=10 -timeout=10 -max_len=32768 -print_final_stats=1 >log 2>&1 </dev/null) || status=1
    echo "$target: $(sed -n 's/^stat::number_of_executed_units: *//p' "target/fuzz/$target/log" | tail -n 1) runs"
    if grep -E '^== Java Exception|ERROR: libFuzzer' "target/fuzz/$target/log"; then status=1; fi
  done < <(sed -n '/@FuzzTest/,/ void /s/.* void \(\w*\)(.*/\1/p' "$source")
done < <(find ingest resolver deploy -name '*FuzzTest.java' | sort)
exit "$status"
