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
