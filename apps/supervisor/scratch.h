/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Makes a stop signal remove the library's scratch folder. To be called before that is used, and
 * by whoever has handled the stop signals for a while and no longer does. */
void app_scratch_guard (void);
