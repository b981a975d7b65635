#!/usr/bin/env bash
# Installs a CPython that all the profilers can read, and those profilers, into the given folder, unless they are there.
set -euo pipefail

[[ -d $1/python ]] || micromamba create -y -q -p "$1/python" -c conda-forge python=3.13 py-spy=0.4.2
[[ -d $1/austin ]] || micromamba create -y -q -p "$1/austin" -c conda-forge austin=3.7.0
