#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The moved installation reproduces MindSpore's own output.
source .ci/common.sh

env -u PROFPIPE_PLUGIN_PATH -u LD_LIBRARY_PATH "$(system_python)" tests/tools/check_cases.py \
  "$moved_prefix/bin/profpipe" |
  tee >(cat >&2) |
  sed -n 's/^ok  /passed conformance/p; s/^FAIL/failed conformance/p; s/^skip/skipped conformance/p' \
    >>"$TALLY"
