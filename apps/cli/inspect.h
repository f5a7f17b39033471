/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* --list-plugins */
ProfpipeExit cli_list_stages (ProfpipeRegistry *registry);

/* --inspect */
ProfpipeExit cli_inspect_stage (ProfpipeRegistry *registry, const char *name);
