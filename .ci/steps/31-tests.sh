#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# Every test, under ASan and UBSan.
source .ci/common.sh

# The sanitizers' usual exit code, 1, is one that tests expect of the program.
export ASAN_OPTIONS=halt_on_error=1:detect_leaks=1:exitcode=99
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:exitcode=99

run_tests "$sanitized_build"
