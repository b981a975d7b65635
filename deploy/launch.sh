# shellcheck shell=bash
# Finds a JDK 25 and runs Hotline on it, for the launchers of a checkout and of the tarball. They set `home` first.
: "${home:?}"

# An analysis or the demo is over in seconds, before the optimizing compiler or a concurrent collector could repay its cost.
# Nor does the quick compiler repay its cost for a method that runs only a few hundred times.
short_run_flags=(-XX:TieredStopAtLevel=1 -XX:Tier3InvocationThreshold=1500 -XX:Tier3MinInvocationThreshold=500
  -XX:Tier3CompileThreshold=6000 -XX:Tier3BackEdgeThreshold=10000 -XX:+UseSerialGC -XX:MaxTenuringThreshold=0)

fail() {
  echo "error: $*" >&2
  exit 1
}

is_jdk_25() {
  local line
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  while read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"25[.\"] ]]; then return 0; fi
  done <"$1/release"
  return 1
}

find_jdk() {
  local jdk on_path
  for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/* "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* /opt/* /opt/java/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if is_jdk_25 "$jdk"; then
      export JAVA_HOME=$jdk
      return
    fi
  done
  on_path=$(realpath -- "$(command -v javac || echo /)")
  is_jdk_25 "${on_path%/bin/javac}" ||
    fail "Hotline needs a JDK 25: install one from https://adoptium.net or as the package openjdk-25-jdk, or set JAVA_HOME to one."
  export JAVA_HOME=${on_path%/bin/javac}
}

# A command that `record` runs gets these back as they were.
caller_flags=(-Dhotline.caller=true ${LC_ALL+"-Dhotline.caller.LC_ALL=$LC_ALL"} ${JAVA_HOME+"-Dhotline.caller.JAVA_HOME=$JAVA_HOME"})
find_jdk
# The JVM reads file names and arguments in the locale's encoding.
export LC_ALL=C.UTF-8
flags=("@$home/deploy/jvm.options" "-Dhotline.home=$home" "${caller_flags[@]}")
# A resolver's data is spread so widely that, with small pages, most cache misses would also cost a page walk.
huge_pages=/sys/kernel/mm/transparent_hugepage/enabled
if [[ -r $huge_pages && $(<"$huge_pages") == *'[madvise]'* ]]; then flags+=(-XX:+UseTransparentHugePages); fi

# launch MAIN_CLASS ARGUMENT...
launch() {
  local user_flags
  read -r -a user_flags <<<"${HOTLINE_JAVA_OPTS:-}"
  exec "$JAVA_HOME/bin/java" "${flags[@]}" ${user_flags+"${user_flags[@]}"} "$@"
}

# launch_hotline AOT_CACHE ARGUMENT... The cache need not exist.
launch_hotline() {
  local command=${2:-}
  case $command in
    --log-format) command=${4:-} ;;
    --log-format=*) command=${3:-} ;;
  esac
  case $command in
    agent)
      # It does little for months, so it is kept small and not fast.
      flags+=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UseTransparentHugePages -Xms56m -Xmn16m -Xmx1g -XX:MinHeapFreeRatio=10
        -XX:MaxHeapFreeRatio=30 -XX:-ShrinkHeapInSteps -XX:TrimNativeHeapInterval=30000 -XX:-UsePerfData)
      ;;
    analyze | diff | export | publish | record | lookup | symbols)
      flags+=("${short_run_flags[@]}" -Xlog:disable)
      # At Ctrl-\, which is meant for the command, the JVM would print its threads.
      if [[ $command == record ]]; then flags+=(-XX:+UnlockDiagnosticVMOptions -XX:-DisplayVMOutput); fi
      # The cache's record of its training run would have every method of that run compiled at once.
      if [[ -f $1 ]]; then flags+=("-XX:AOTCache=$1" -XX:+UnlockDiagnosticVMOptions -XX:-AOTReplayTraining); fi
      ;;
    demo)
      flags+=("${short_run_flags[@]}")
      ;;
  esac
  if [[ -t 1 ]]; then flags+=("-Dhotline.columns=$(tput cols || echo 80)"); fi
  if [[ -t 2 ]]; then flags+=(-Dhotline.errIsTerminal=true); fi
  launch dev.hotline.app.Hotline "${@:2}"
}
