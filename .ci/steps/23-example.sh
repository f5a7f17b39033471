#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The example plugin, built from the moved installation alone and loaded by PROFPIPE_PLUGIN_PATH.
source .ci/common.sh

libdir=$(find_libdir "$moved_prefix")
export PKG_CONFIG_PATH=$libdir/pkgconfig
make_scratch
cp -r "$moved_prefix/share/doc/profpipe/examples" "$scratch/toylog"
cd "$scratch/toylog"

meson setup build -Dwerror=true
meson test -C build --print-errorlogs
env -i PROFPIPE_PLUGIN_PATH="$PWD/build" "$moved_prefix/bin/profpipe" sample.toylog -o results
grep '^matmul,2,820500,' results/kernel_stats.csv
grep '^matmul,1040000,420000$' results/slowest.csv
grep -q '"Compute stream"' results/trace_view.json

# Installed to the `plugindir` of the pkg-config file, it needs no variable.
meson install -C build --destdir "$scratch/staged"
test -f "$scratch/staged$libdir/profpipe-1/plugins/toylog.so"
test -f "$scratch/staged$libdir/profpipe-1/plugins/toylog.ini"
