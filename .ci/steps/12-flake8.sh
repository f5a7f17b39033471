#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# All Python.
source .ci/common.sh

list_files -name '*.py' | xargs -d '\n' flake8
