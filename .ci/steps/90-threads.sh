#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The runner and the parallel paths under ThreadSanitizer.
source .ci/common.sh

folder=$work/threads
configure "$folder" -Dbuildtype=custom -Doptimization=g -Ddebug=false -Db_sanitize=thread \
  -Db_lundef=false -Dc_args=-g1 -Ddesktop=disabled -Dmpi=disabled
ninja -C "$folder" threads tests/test-readers tests/test-pipeline
make_scratch

# GLib's slices would pass memory between threads unseen.
sanitized() {
  G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1:exitcode=99 \
    LD_PRELOAD=$folder/tests/threads/libglib-locks.so PROFPIPE_PLUGIN_PATH=$folder/plugins "$@"
}

status=0
sanitized "$folder/tests/threads/counter" locked
sanitized "$folder/tests/threads/counter" racy 2>"$scratch/race" || status=$?
if [ $status -ne 99 ] || ! grep -q 'data race' "$scratch/race"; then
  echo "A planted race went unnoticed"
  exit 1
fi

sanitized "$folder/tests/test-readers" -p /trace
sanitized "$folder/tests/test-pipeline"

# Large enough for several threads to scan one file, and to format one.
capture=$("$(system_python)" tests/tools/make_capture.py "$scratch" --steps 2 \
  --kernels-per-step 1000 --stack --mstx --minddata --record-shapes)
sanitized "$folder/apps/cli/profpipe" "$capture" --jobs 4 -o "$scratch/ascend"
sanitized "$folder/apps/cli/profpipe" "$capture" --jobs 4 -o "$scratch/other" \
  --hooks perfetto,sqlite,timeline-store
for input in kineto/seed-step rocm-json/seed-v3; do
  sanitized "$folder/apps/cli/profpipe" "tests/fuzz/corpus/$input" --jobs 4 -o "$scratch/$input"
done
