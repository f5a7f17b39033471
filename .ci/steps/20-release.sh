#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# What users build, with warnings as errors.
source .ci/common.sh

build "$strict_build" -Dbuildtype=release -Dwerror=true -Dtests=false --prefix "$work/prefix"
