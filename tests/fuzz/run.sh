#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# run.sh [SECONDS] [TARGET...]: fuzzes the targets, or all of them, side by side.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/../../.ci/common.sh"

seconds=300
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
folder=$work/fuzz
state=$work/fuzzing
fuzzer=$folder/tests/fuzz/fuzzer

CC=clang configure "$folder" -Dbuildtype=debug -Doptimization=1 -Dfuzzing=true -Db_lundef=false \
  -Db_sanitize=address,undefined -Ddesktop=disabled -Dmpi=disabled
ninja -C "$folder" fuzz

# Every input is written to a file, and every result too.
[ ! -w /dev/shm ] || export TMPDIR=/dev/shm
make_scratch
export TMPDIR=$scratch G_SLICE=always-malloc PROFPIPE_PLUGIN_PATH=$folder/plugins
# A large quarantine costs more in page faults than the readers cost themselves.
export ASAN_OPTIONS=quarantine_size_mb=16:malloc_context_size=8
export UBSAN_OPTIONS=print_stacktrace=1

fuzz() {
  local own=$state/$1 status=0 TIMEFORMAT='stat::cpu: %0U %0S'

  mkdir -p "$own/corpus"
  { time FUZZ_TARGET=$1 "$fuzzer" "$own/corpus" "$root/tests/fuzz/corpus/$1" \
    -entropic=0 -artifact_prefix="$own/" -max_total_time="$seconds" \
    -max_len=16384 -timeout=60 -reload=0 -print_funcs=0 -print_final_stats=1; } >"$own/log" 2>&1 || status=$?
  awk -v name="$1" '/^stat::number_of_executed/ { runs = $2 } /^stat::cpu/ { cpu = $2 + $3 }
    END { printf "%-16s %9d inputs in %d CPU seconds\n", name, runs, cpu }' "$own/log"
  [ $status -eq 0 ] || echo "$1 FAILED; see $own/log"
  return $status
}

targets=("$@")
[ $# -gt 0 ] || mapfile -t targets < <(env -u FUZZ_TARGET "$fuzzer")
[ ${#targets[@]} -gt 0 ]
fuzzers=()
for target in "${targets[@]}"; do
  fuzz "$target" &
  fuzzers+=($!)
done
result=0
for id in "${fuzzers[@]}"; do
  wait "$id" || result=1
done
exit $result
