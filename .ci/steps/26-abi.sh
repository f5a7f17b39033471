#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The library exports what its headers declare and nothing else, and keeps the ABI of the baseline.
source .ci/common.sh

library=$(find_libdir "$moved_prefix")/libprofpipe-1.so
readelf --dynamic "$library" | grep -F '[libprofpipe-1.so.0]'

# shellcheck disable=SC2046 # several flags
declared=$(echo '#include <profpipe/profpipe.h>' |
  cc -E -P -I "$moved_prefix/include/profpipe-1" $(pkg-config --cflags json-glib-1.0) - |
  tr '\n;' ' \n' | grep -oP 'visibility \("default"\).*?\K\bprofpipe_\w+' | sort)
diff <(echo "$declared") <(nm --dynamic --defined-only "$library" | awk '$2 != "A" { print $3 }' | sort)

command -v abidiff || skip "abidiff is missing"
bash .ci/abi check
