#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Every script parses. Those of the reports must also be safe to paste into a page.
source .ci/common.sh

command -v node >/dev/null || skip "node is not installed"
list_files -name '*.js' -o -name '*.cjs' | xargs -d '\n' -n 1 node --check
mapfile -t pasted < <(list_files -name '*.js' -o -name '*.css' | grep -v '^./tests/')
if grep -niE '</(script|style)|<!--|innerHTML|outerHTML|insertAdjacentHTML' "${pasted[@]}"; then
  echo "These lines could end their element, or turn a user's text into markup."
  exit 1
fi
