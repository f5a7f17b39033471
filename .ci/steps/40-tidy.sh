#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# clang-tidy on all C, with the flags and generated headers of the tests' build.
source .ci/common.sh

list_files -name '*.c' |
  xargs -d '\n' -n 4 -P "$(nproc)" clang-tidy -p "$sanitized_build" --quiet 2>&1 |
  sed '/^[0-9]* warnings\? generated/d'
