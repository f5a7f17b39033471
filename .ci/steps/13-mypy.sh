#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# All Python but the tests and their tools; the benchmark is checked.
source .ci/common.sh

list_files -name '*.py' \( ! -path './tests/*' -o -path './tests/bench/*' \) |
  xargs -d '\n' mypy --strict --cache-dir "$work/mypy"
