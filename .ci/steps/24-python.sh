#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The moved installation, from Python.
source .ci/common.sh

"$(system_python)" -c 'import gi' || skip "Python has no module gi"
command -v g-ir-scanner || skip "g-ir-scanner is missing"

libdir=$(find_libdir "$moved_prefix")
GI_TYPELIB_PATH=$libdir/girepository-1.0 LD_LIBRARY_PATH=$libdir \
  "$(system_python)" tests/kit/test_python.py --verbose --buffer 2>&1 |
  tee >(cat >&2) | sed -n 's/^\(test_[a-z_]*\) .* ok$/passed python \1/p' >>"$TALLY"

# A plugin in the user's folder is found by the moved program, with no variable but HOME.
[ -f "$libdir/profpipe-1/plugins/loaders/python/loader.so" ] || skip "the loader for Python was not built"
make_scratch
install -D -t "$scratch/.local/share/profpipe-1/plugins" "$moved_prefix/share/doc/profpipe/examples/slow_calls.py"
env -i HOME="$scratch" "$moved_prefix/bin/profpipe" data/demo/*_ascend_ms -o "$scratch/results" |
  grep 'slow-calls [0-9]'
