#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Usage: test-completion.sh COMPLETION PROGRAM
set -euo pipefail

# shellcheck source=data/profpipe.bash
source "$1"
executable=$2

# expect OFFERS WORD...: what is offered for the last word.
expect() {
  local offers=$1

  COMP_WORDS=("$executable" "${@:2}")
  COMP_CWORD=$(($# - 1))
  _profpipe "$executable"
  if [ "${COMPREPLY[*]}" != "$offers" ]; then
    echo "'${*:2}' is completed to '${COMPREPLY[*]}', not to '$offers'" >&2
    exit 1
  fi
}

expect --list-plugins --li
expect --output capture --ou
expect trace-view --inspect trace-v
expect kernel-stats,trace-view --hooks kernel-stats,trace-v
expect mindspore --hooks = minds
expect trace-view. --set trace-v
expect trace-view.pretty= --set trace-view.pre
expect 'auto none json' --progress =
expect json --progress j
expect '' --pipeline ''
expect '' ''
