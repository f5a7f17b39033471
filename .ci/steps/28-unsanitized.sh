#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The tests that cannot run under a sanitizer: plugins in Python, and a real limit on memory.
source .ci/common.sh

meson configure "$strict_build" -Dtests=true
run_tests "$strict_build" kit --test-args '-r /python'
run_tests "$strict_build" inputs --test-args '-p /scale/many-steps'
