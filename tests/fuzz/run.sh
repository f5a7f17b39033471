#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# run.sh [SECONDS] [TARGET...]: fuzzes the targets, or all of them, for that many CPU seconds each.
# FUZZ_JOBS of them run at a time, or one for each core.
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
  -Db_sanitize=address,undefined -Ddesktop=disabled -Dmpi=disabled >/dev/null
ninja -C "$folder" fuzz

# Every input is written to a file, and every result too.
[ ! -w /dev/shm ] || export TMPDIR=/dev/shm
make_scratch
export G_SLICE=always-malloc PROFPIPE_PLUGIN_PATH=$folder/plugins UBSAN_OPTIONS=print_stacktrace=1
# A large quarantine and a stack for each allocation cost more than the readers themselves.
fast=quarantine_size_mb=4:malloc_context_size=0:allocator_release_to_os_interval_ms=-1

# Keeps the failing capture, and runs the failing input again for a report with all its stacks.
explain() {
  local own=$state/$1 input

  cp -R "$TMPDIR"/profpipe-fuzz-* "$own/capture" 2>/dev/null || true
  input=$(sed -n 's/.*Test unit written to //p' "$own/log")
  [ ! -f "$input" ] ||
    ASAN_OPTIONS=fast_unwind_on_malloc=0 "$fuzzer" -timeout=60 "$input" >>"$own/log" 2>&1 || true
  printf '%-16s FAILED; see %s\n' "$1" "$own/log"
}

fuzz() {
  local own=$state/$1 seeds=$root/tests/fuzz/corpus/$1 largest

  export FUZZ_TARGET=$1 TMPDIR=$scratch/$1
  rm -rf "$own/capture"
  mkdir -p "$own/corpus" "$TMPDIR"
  largest=$(stat -c %s "$seeds"/* | sort -n | tail -n 1)
  if ! FUZZ_SECONDS=$seconds ASAN_OPTIONS=$fast "$fuzzer" "$own/corpus" "$seeds" -entropic=0 \
    -artifact_prefix="$own/" -max_len=$((largest + 4096)) -timeout=60 -reload=0 -print_funcs=0 \
    >"$own/log" 2>&1; then
    explain "$1"
    return 1
  fi
  awk -v name="$1" '$3 == "cov:" { edges = $4 } $1 == "FINISHED" { inputs = $2; cpu = $5 }
    END { printf "%-16s %9d %12d %6d\n", name, inputs, cpu, edges; exit !inputs }' "$own/log"
}

mapfile -t known < <(env -u FUZZ_TARGET "$fuzzer")
[ ${#known[@]} -gt 0 ]
[ $# -gt 0 ] || set -- "${known[@]}"
for target; do
  if ! printf '%s\n' "${known[@]}" | grep -Fx -- "$target" >/dev/null; then
    echo "There is no target '$target'. The targets: ${known[*]}" >&2
    exit 2
  fi
done

printf '%-16s %9s %12s %6s\n' Target Inputs 'CPU seconds' Edges
export -f explain fuzz
export fast fuzzer root scratch seconds state
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "$@" | xargs -n 1 -P "${FUZZ_JOBS:-$(nproc)}" bash -c 'fuzz "$1"' - || exit 1
