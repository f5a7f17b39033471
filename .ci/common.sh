# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash disable=SC2034
# What bootstrap and the steps share.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
work=$root/build-bootstrap
strict_build=$work/strict       # release; warnings are errors
sanitized_build=$work/sanitized # with the tests, under ASan and UBSan
moved_prefix="$work/moved prefix"
export PYTHONDONTWRITEBYTECODE=1

# The distribution's modules are for its own Python, which need not be the first on PATH.
system_python() {
  if [ -x /usr/bin/python3 ]; then echo /usr/bin/python3; else command -v python3; fi
}

# configure FOLDER OPTION...: a folder that no longer fits is made anew.
configure() {
  local folder=$1

  shift
  if [ ! -f "$folder/build.ninja" ] || ! meson setup --reconfigure "$folder" "$root" "$@"; then
    rm -rf "$folder"
    meson setup "$folder" "$root" "$@"
  fi
}

# build FOLDER OPTION...: configures and compiles.
build() {
  configure "$@" && ninja -C "$1"
}

# run_tests FOLDER ARGUMENT...: runs `meson test`, and adds each case to the tally.
run_tests() {
  local log=$1/meson-logs/testlog.json status=0

  rm -f "$log"
  meson test -C "$@" || status=$?
  "$(system_python)" "$root/.ci/tally.py" "$log" >>"$TALLY"
  return $status
}

# list_files FIND-TEST...: the project's own files, a line each. It needs no git.
list_files() {
  find . -type d \( -path './build*' -o -name .git -o -name '.*cache' -o -name '*.profpipe' \
    -o -exec test -d '{}/meson-info' \; \) -prune -o -type f \( "$@" \) -print | LC_ALL=C sort
}

# find_libdir PREFIX: the folder of an installation's library, whose name differs between systems.
find_libdir() {
  dirname "$(find "$1" -name libprofpipe-1.so)"
}

# run_demo PREFIX OUTPUT: an installation analyses its own copy of the demo, with no variable set.
run_demo() {
  env -i "$1/bin/profpipe" "$1"/share/doc/profpipe/demo/*_ascend_ms -o "$2"
  test -s "$2/trace_view.json"
  test -s "$2/kernel_details.csv"
}

# check_sources SOURCES OPTION...: builds and installs them beside that folder, removes the sources
# and the build, and runs the demo.
check_sources() {
  local sources=$1

  meson setup "$sources.build" "$sources" --prefix "$sources.prefix" -Dtests=false "${@:2}"
  meson install -C "$sources.build" --quiet
  rm -rf "$sources" "$sources.build"
  run_demo "$sources.prefix" "$sources.results"
}

# make_scratch: sets $scratch to a folder outside the checkout, which is removed at the end.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

# skip REASON: ends a step that cannot run here.
skip() {
  echo "$*"
  exit 77
}
