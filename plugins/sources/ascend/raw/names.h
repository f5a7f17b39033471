/* SPDX-License-Identifier: Apache-2.0 */
/* The texts for the numbers in records: the capture's two dictionaries and CANN's enumerations.
 * A number without a text gives its digits. Texts last as long as the RawNames. */
#pragma once

#include "folder.h"
#include "map.h"

enum {
  RAW_LEVEL_RUNTIME = 5000,
  RAW_LEVEL_COMMUNICATION = 5500,
  RAW_LEVEL_NODE = 10000,
  RAW_LEVEL_MODEL = 15000,
  RAW_LEVEL_ACL = 20000,
};

typedef enum {
  RAW_ENUM_CORE,
  RAW_ENUM_DATA_TYPE,
  RAW_ENUM_FORMAT,
  RAW_ENUM_CALL_CLASS,
  RAW_ENUM_ENTRY,
  RAW_ENUM_SUBTASK,
  RAW_ENUM_RUNTIME_TASK,
  RAW_ENUM_MODULE,
  /* The rest are HCCL's. */
  RAW_ENUM_HCCL_DATA_TYPE,
  RAW_ENUM_LINK,
  RAW_ENUM_TRANSPORT,
  RAW_ENUM_RDMA,
} RawEnum;

typedef struct {
  GStringChunk *chunk;
  GPtrArray *texts;
  RawMap hashes, types, words; /* each gives a place in `texts` */
  gsize n_unknown;             /* the hashes that were asked for and are in no dictionary */
  gboolean has_hashes;
} RawNames;

RawNames *raw_names_new (RawFolder *host);
void raw_names_free (RawNames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RawNames, raw_names_free)

const char *raw_names_get_hash (RawNames *self, guint64 hash);
const char *raw_names_get_type (RawNames *self, guint16 level, guint32 type);
const char *raw_names_get_word (RawNames *self, RawEnum list, guint32 value);

/* As raw_names_get_hash(), for a number that need not be a hash. */
const char *raw_names_find_hash (RawNames *self, guint64 hash);

/* A new text for a value of an enumeration, or NULL if it has none. */
char *raw_enum_dup_word (RawEnum list, guint32 value);
