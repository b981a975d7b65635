#!/usr/bin/env bash
# jvm.sh FOLDER: makes a program that runs javac on Hotline's own readers.
set -euo pipefail

home=$(realpath -- "$(dirname -- "$0")/../../..")
command -v perf >/dev/null
[[ -f $home/target/jvm-agent/libhotline.so ]]
mkdir -p "$1/jvm"
cd "$1/jvm"
"$JAVA_HOME/bin/javac" -d . "$home/deploy/bench/workloads/Compiles.java"
{
  echo "-proc:none -nowarn -d $PWD/classes"
  cat "$home/target/launcher/app.options"
  find "$home"/ingest/{files,binaries,runtimes,formats,perf}/src/main/java -name '*.java'
} >arguments
