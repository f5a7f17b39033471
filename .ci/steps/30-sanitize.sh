#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The build for the tests. Line tables are all the debug information that a report needs.
source .ci/common.sh

build "$sanitized_build" -Dbuildtype=custom -Doptimization=g -Ddebug=false -Dwerror=true \
  -Db_sanitize=address,undefined -Db_lundef=false -Dc_args='-g1 -fno-sanitize-recover=all'
