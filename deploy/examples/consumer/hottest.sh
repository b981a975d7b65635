#!/usr/bin/env bash
# Prints a service's ten heaviest lines, from all that hotline.lines holds. Usage: hottest.sh HOST:PORT SERVICE EVENT
set -euo pipefail

kcat -C -b "$1" -t hotline.lines -X isolation.level=read_committed -e -q |
  jq -nr --arg service "$2" --arg event "$3" '
    reduce (inputs | select(.service == $service and .event == $event and .charged_weight > 0)) as $row ({};
      .[if $row.file and $row.line then "\($row.file):\($row.line)" else $row.function // $row.module // "unknown" end] += $row.charged_weight)
    | to_entries | sort_by(-.value, .key) | .[:10][] | "\(.value)\t\(.key)"'
