/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "source.h"

/* Returns NULL if the cache is not to be used. */
char *cli_source_make_key (const CliSource *self);

/* For before the run is planned, for after that, and for after it has succeeded. */
void cli_source_survey_input (CliSource *self);
void cli_source_survey_companions (CliSource *self);
void cli_source_keep (CliSource *self);
