#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# All C is laid out as .clang-format says.
source .ci/common.sh

list_files -name '*.[ch]' | xargs -d '\n' clang-format --dry-run --Werror
