/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "recording/recording.h"

/* Puts the recording's packets on its timeline, and gives the table `aql_packets`. */
void rocm_add_packets (RocmRecording *recording);
