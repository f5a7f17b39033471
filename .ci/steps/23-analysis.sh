#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# A bundled analysis, built against the installed headers alone, gives the bundled one's results.
source .ci/common.sh

libdir=$(find_libdir "$moved_prefix")
export PKG_CONFIG_PATH=$libdir/pkgconfig
make_scratch
cp -r plugins/analyses/device plugins/common "$scratch"
mkdir "$scratch/plugins"
ln -s "$libdir/profpipe-1/plugins/common" "$scratch/plugins/common"
mapfile -t sources < <(find "$scratch" -name '*.c' ! -path '*/report-page/*')

# pkg-config escapes the blanks in a path, as xargs expects.
pkg-config --cflags --libs profpipe-1 |
  xargs cc -shared -fPIC -fvisibility=hidden -Wall -Werror -Wl,--no-undefined -D_GNU_SOURCE \
    -DPLUGIN_SUBDIR='"profpipe-1/plugins"' -I "$scratch/common" -o "$scratch/plugins/analysis.so" \
    -I "$scratch/device" "${sources[@]}" -ldl -lm

outside=(env -i PROFPIPE_PLUGIN_PATH="$scratch/plugins" "$moved_prefix/bin/profpipe")
"${outside[@]}" --inspect analysis | grep -F "$scratch/plugins/analysis.so"
"${outside[@]}" data/demo/*_ascend_ms -o "$scratch/outside" --hooks report --quiet
env -i "$moved_prefix/bin/profpipe" data/demo/*_ascend_ms -o "$scratch/bundled" --hooks report --quiet
grep -q host-bound "$scratch/outside/summary.json"
cmp "$scratch/outside/summary.json" "$scratch/bundled/summary.json"
