/* SPDX-License-Identifier: Apache-2.0 */
/* What plugins are compiled against, though no exported function mentions it. The ABI check links
 * this file with the library, so that these types are compared too. */
#include <profpipe/profpipe.h>

ProfpipeParserInterface *abi_parser;
ProfpipePostHookInterface *abi_post_hook;
ProfpipeError abi_error;

enum AbiConstants {
  ABI_PLUGIN = PROFPIPE_PLUGIN_ABI,
  ABI_EMPTY_STACK = PROFPIPE_EMPTY_STACK,
  ABI_NONE = (int) PROFPIPE_NONE,
} abi_constants;
