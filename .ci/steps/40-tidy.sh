#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# clang-tidy on all C, with the flags and generated headers of the tests' build.
source .ci/common.sh

tidy() {
  xargs -r -d '\n' -n 4 -P "$(nproc)" clang-tidy -p "$1" --quiet 2>&1 |
    sed '/^[0-9]* warnings\? generated/d'
}

loader='./plugins/loaders/python/*'
list_files -name '*.c' ! -path "$loader" | tidy "$sanitized_build"
# A sanitized build has no loader for Python.
if grep -q loaders/python/ "$strict_build/compile_commands.json"; then
  list_files -name '*.c' -path "$loader" | tidy "$strict_build"
fi
