#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The tarball of the last commit builds with every optional feature off, installs, and runs the demo.
source .ci/common.sh

[ "$(git rev-parse --show-toplevel)" = "$root" ] || skip "meson dist needs a git checkout"

rm -rf "$strict_build/meson-dist"
meson dist -C "$strict_build" --allow-dirty --no-tests --formats gztar
make_scratch
mkdir "$scratch/tarball"
tar -x -f "$strict_build"/meson-dist/*.tar.gz -C "$scratch/tarball" --strip-components 1
check_sources "$scratch/tarball" -Dauto_features=disabled -Dbuildtype=plain -Dwerror=true

# Nothing optional has crept in: no library is needed beyond those of GLib and the system.
needed=$(find "$scratch/tarball.prefix" -type f \( -path '*/bin/*' -o -name '*.so*' \) \
  -exec readelf --dynamic {} + | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u)
if grep -vE '^(ld-|lib(c|m|dl|pthread|rt|gcc_s|profpipe-1|json-glib-1.0|g(lib|object|io|module)-2.0)\.so)' <<<"$needed"; then
  exit 1
fi
