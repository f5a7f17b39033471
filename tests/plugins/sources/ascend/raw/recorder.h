/* SPDX-License-Identifier: Apache-2.0 */
/* Writes raw captures record by record, and reads what the parser `msprof` makes of them. */
#pragma once

#include "stage.h"

/* Both clocks count nanoseconds from this epoch time. */
#define EPOCH ((gint64) 1700000000000000000LL)
#define PROFILE "PROF_000001_1_a"
#define HOST PROFILE "/host/data/"
#define DEVICE PROFILE "/device_0/data/"
#define LOG_SLICE DEVICE "stars_soc.data.0.slice_0"
#define NO_CONTEXT G_MAXUINT32

enum {
  COMMUNICATION = 5500,
  NODE = 10000,
  MODEL = 15000,
  ACL = 20000
};

/* The runtime's task types. */
enum {
  AICORE = 0,
  AICPU = 1,
  EVENT_WAIT = 3,
  FFTS_PLUS = 52,
  AIVEC = 66,
  FLIP = 98,
  MIX_AIC = 108
};

/* A record is a list of its fields that are not 0. */
typedef struct {
  guint offset, size;
  guint64 value;
} Field;
#define FIELDS(...) ((const Field[]){ __VA_ARGS__, { 0 } })

/* Forgets all records, and describes the host and device 0. */
void begin (int platform);

/* Describes a device, and makes it the one that the following records are of. */
void use_device (int device, int platform, int driver);
void set_sample (const char *members);

/* Enters a text into the dictionary. */
guint64 hash (const char *text);

/* `kind` is that of a file: with its age on the host, and without numbers. */
void put (const char *kind, gsize size, const Field *fields);
void put_headed (const char *kind, int level, int type, gint64 stamp, const Field *fields);
void put_call (int level, const char *type, const char *item, gint64 start, gint64 end);
void put_track (gint64 stamp, int stream, int task, int type, const char *kernel);
void put_basic (gint64 stamp, const char *name, const char *type, int core, guint32 blocks);

/* A start and an end in the device's log. */
void put_run (int stream, int task, guint32 context, int type, gint64 start, gint64 end);

/* A node at `launch` with a vector kernel of 8 blocks on stream 2. */
void put_kernel (const char *name, int task, gint64 launch, gint64 start, gint64 end);

/* Writes the records as slices of `size` bytes, or with 0 as one slice for each kind. */
void save (gsize size);

/* The bytes that were put for a kind. */
GString *peek (const char *kind);

ProfpipeHarness *decode (void);

/* The slices of a layer as lines of `name start-end`, sorted by start. */
const char *list_events (ProfpipeHarness *harness, const char *layer);

/* The cells of one column of op_summary, parted by `|`. */
const char *list_cells (ProfpipeHarness *harness, const char *column);

void add_slice_tests (void);
void add_join_tests (void);
void add_counter_tests (void);
void add_sample_tests (void);
void add_source_tests (void);
