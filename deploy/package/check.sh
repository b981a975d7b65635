#!/usr/bin/env bash
# Tries the tarball as an ordinary user, in a folder with a space in its name, and has the manifests parsed by their tools.
set -euo pipefail
cd "$(dirname -- "$0")/../.."

scratch=$(mktemp -d '/tmp/hotline check.XXXXXX')
trap 'rm -rf "$scratch"' EXIT
tar -xzf "$(./hotline package)" -C "$scratch" --strip-components 1
as_user=()
if ((EUID == 0)); then
  chown -R nobody "$scratch"
  as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi
(cd / && "${as_user[@]}" env HOME="$scratch" "$scratch/bin/hotline" demo) | grep -c -E 'app\.js:[0-9]+:[0-9]+'

# shellcheck disable=SC2016 # The inner shell expands these.
bash -c 'source "$1"; COMP_WORDS=(hotline resolver --store-s); COMP_CWORD=2; COMP_LINE=${COMP_WORDS[*]}; _complete_hotline 2>/dev/null; echo "${COMPREPLY[@]}"' \
  - "$scratch/completion/hotline.bash" | grep -x -e --store-size

# The client needs no class of Hotline's, or of a library, beyond its two dependencies.
"${JAVA_HOME:+$JAVA_HOME/bin/}jdeps" --multi-release 17 --missing-deps -cp "$(printf '%s:' "$scratch"/lib/{kafka-clients,protobuf-java,jspecify}-[0-9]*.jar)" \
  "$scratch"/maven/dev/hotline/hotline-producer/*/*[^s].jar | diff /dev/null -

HOTLINE_HTTP_TOKEN=0123456789abcdef docker-compose --file deploy/compose/compose.yaml config --quiet
HOTLINE_HTTP_TOKEN=0123456789abcdef HOTLINE_CLICKHOUSE_PASSWORD=secret docker-compose \
  --file deploy/compose/compose.yaml --file deploy/compose/clickhouse.yaml config --quiet
promtool check config --syntax-only deploy/compose/prometheus.yml
kustomize build deploy/kubernetes | grep -x 'kind: DaemonSet'
kustomize build deploy/kubernetes-clickhouse | grep -e '- --clickhouse$'
