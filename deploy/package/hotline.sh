#!/usr/bin/env bash
# Runs Hotline on a JDK 25. `hotline --help` lists the commands. A link to this file works too.
set -euo pipefail

home=$(dirname -- "$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")")
# shellcheck source=deploy/launch.sh
source "$home/deploy/launch.sh"
flags+=(-cp "$home/lib/*" -Dhotline.agents=jvm-agent)
launch_hotline "" "$@"
