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

# build FOLDER OPTION...: configures and compiles. A folder that no longer fits is made anew.
build() {
  local folder=$1

  shift
  if [ ! -f "$folder/build.ninja" ] || ! meson setup --reconfigure "$folder" "$root" "$@"; then
    rm -rf "$folder"
    meson setup "$folder" "$root" "$@" || return
  fi
  ninja -C "$folder"
}

# list_files FIND-TEST...: the project's own files, a line each. It needs no git.
list_files() {
  find . -type d \( -path './build*' -o -name .git -o -name '.*cache' -o -name '*.profpipe' \
    -o -exec test -d '{}/meson-info' \; \) -prune -o -type f \( "$@" \) -print | LC_ALL=C sort
}

# skip REASON: ends a step that cannot run here.
skip() {
  echo "$*"
  exit 77
}
