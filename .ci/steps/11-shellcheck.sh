#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Every shell script, known by its name or its first line.
source .ci/common.sh

{
  list_files -name '*.sh' -o -name '*.bash'
  list_files ! -name '*.*' | xargs -d '\n' awk '/^#!.*[ \/](ba)?sh/ { print FILENAME } { nextfile }'
} | xargs -d '\n' shellcheck --external-sources
