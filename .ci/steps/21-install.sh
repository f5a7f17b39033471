#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Installs the release build and moves the prefix; the program must still find its plugins.
source .ci/common.sh

rm -rf "$work/prefix" "$moved_prefix"
meson install -C "$strict_build" --quiet
mv "$work/prefix" "$moved_prefix"
env -i "$moved_prefix/bin/profpipe" --inspect trace-view | grep -F "$moved_prefix/"
env -i "$moved_prefix/bin/profpipe" data/demo/*_ascend_ms -o "$moved_prefix/demo"
test -s "$moved_prefix/demo/trace_view.json"
