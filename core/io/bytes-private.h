/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* The inner loops that readers and writers share. */

#include <profpipe/profpipe.h>
#include <string.h>

#if defined(PROFPIPE_NO_VECTORS)
#elif defined(__SSE2__)
#include <emmintrin.h>
#define PROFPIPE_SSE2
#elif defined(__aarch64__) && G_BYTE_ORDER == G_LITTLE_ENDIAN
#include <arm_neon.h>
#define PROFPIPE_NEON
#endif

#define PROFPIPE_INLINE static inline __attribute__ ((always_inline))
#define PROFPIPE_BLOCK 16
#define PROFPIPE_REPLACEMENT "\xef\xbf\xbd"

typedef struct {
  const char *data;
  gsize length;
} ProfpipeSpan;

/* Each search for a byte also stops at a quote, a control character and a byte past ASCII. */
PROFPIPE_INLINE gboolean
profpipe_is_stop (char byte, char wanted)
{
  return byte == wanted || byte == '"' || (signed char) byte < ' ';
}

/* NEON cannot gather one bit from each byte, but a narrowing shift gathers four. */
#ifdef PROFPIPE_NEON
#define PROFPIPE_MASK_STEP 4
#else
#define PROFPIPE_MASK_STEP 1
#endif

/* Returns a mask of the stops among PROFPIPE_BLOCK bytes, with one bit set for each. */
PROFPIPE_INLINE guint64
profpipe_block_mask_scalar (const char *block, char wanted)
{
  guint64 mask = 0;
  for (guint place = 0; place < PROFPIPE_BLOCK; place++)
    mask |= (guint64) profpipe_is_stop (block[place], wanted) << place * PROFPIPE_MASK_STEP;
  return mask;
}

PROFPIPE_INLINE guint64
profpipe_block_mask (const char *block, char wanted)
{
#if defined(PROFPIPE_SSE2)
  __m128i bytes = _mm_loadu_si128 ((const __m128i *) block);
  __m128i stops = _mm_or_si128 (_mm_or_si128 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 (wanted)),
                                              _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('"'))),
                                _mm_cmplt_epi8 (bytes, _mm_set1_epi8 (' ')));
  return (guint) _mm_movemask_epi8 (stops);
#elif defined(PROFPIPE_NEON)
  int8x16_t bytes = vld1q_s8 ((const int8_t *) block);
  uint8x16_t stops = vorrq_u8 (
      vorrq_u8 (vceqq_s8 (bytes, vdupq_n_s8 ((int8_t) wanted)), vceqq_s8 (bytes, vdupq_n_s8 ('"'))),
      vcltq_s8 (bytes, vdupq_n_s8 (' ')));
  return vget_lane_u64 (vreinterpret_u64_u8 (vshrn_n_u16 (vreinterpretq_u16_u8 (stops), 4)), 0) &
         0x1111111111111111ULL;
#else
  return profpipe_block_mask_scalar (block, wanted);
#endif
}

/* The same for the zeros in a block whose other bytes are 0xff. */
PROFPIPE_INLINE guint64
profpipe_block_mask_clear (const char *block)
{
#if defined(PROFPIPE_SSE2)
  return (guint) _mm_movemask_epi8 (_mm_loadu_si128 ((const __m128i *) block)) ^ 0xffffU;
#elif defined(PROFPIPE_NEON)
  uint16x8_t pairs = vreinterpretq_u16_u8 (vld1q_u8 ((const uint8_t *) block));
  return ~vget_lane_u64 (vreinterpret_u64_u8 (vshrn_n_u16 (pairs, 4)), 0) & 0x1111111111111111ULL;
#else
  guint64 mask = 0;
  for (guint place = 0; place < PROFPIPE_BLOCK; place++)
    mask |= (guint64) (block[place] == 0) << place;
  return mask;
#endif
}

/* Returns the place of the first stop in a mask that has one. */
PROFPIPE_INLINE gsize
profpipe_mask_first (guint64 mask)
{
  return (guint) __builtin_ctzll (mask) / PROFPIPE_MASK_STEP;
}

/* For text that ends with the padding of an input. */
PROFPIPE_INLINE const char *
profpipe_find_stop_padded (const char *at, char wanted)
{
  for (;; at += PROFPIPE_BLOCK) {
    guint64 mask = profpipe_block_mask (at, wanted);
    if (G_LIKELY (mask != 0))
      return at + profpipe_mask_first (mask);
  }
}

/* Whether 4 to 15 bytes have a stop. Pieces from both ends fill a block, and may overlap. */
PROFPIPE_INLINE gboolean
profpipe_few_have_stop (const char *at, const char *end, char wanted)
{
  const char *second = at + (end - at >= 8 ? 4 : 0), *third = end - (end - at >= 8 ? 8 : 4);
  guint32 __attribute__ ((vector_size (PROFPIPE_BLOCK))) block = {
    profpipe_read_le (at, 4),
    profpipe_read_le (second, 4),
    profpipe_read_le (third, 4),
    profpipe_read_le (end - 4, 4),
  };

  return profpipe_block_mask ((const char *) &block, wanted) != 0;
}

/* Returns `end` if there is no stop, and reads nothing from there on. */
PROFPIPE_INLINE const char *
profpipe_find_stop (const char *at, const char *end, char wanted)
{
  for (; end - at >= PROFPIPE_BLOCK; at += PROFPIPE_BLOCK) {
    guint64 mask = profpipe_block_mask (at, wanted);
    if (mask != 0)
      return at + profpipe_mask_first (mask);
  }
  if (end - at >= 4 && !profpipe_few_have_stop (at, end, wanted))
    return end;
  while (at < end && !profpipe_is_stop (*at, wanted))
    at++;
  return at;
}

/* On the few bytes of a key or an id, a call to memcmp() costs more than the comparison. */
PROFPIPE_INLINE gboolean
profpipe_bytes_equal (const char *first, const char *second, gsize length)
{
  guint64 difference = 0;

  if (length > 32)
    return memcmp (first, second, length) == 0;
  for (gsize at = 0; length < 8 && at < length; at++)
    difference |= (guint8) (first[at] ^ second[at]);
  if (length < 8)
    return difference == 0;
  /* The four words may overlap. */
  for (gsize at = 0; at < 32; at += 8)
    difference |= profpipe_read_le (first + MIN (at, length - 8), 8) ^
                  profpipe_read_le (second + MIN (at, length - 8), 8);
  return difference == 0;
}

PROFPIPE_INLINE gboolean
profpipe_is_digit (char byte)
{
  return (guchar) (byte - '0') < 10;
}

/* Counts the digits with which eight bytes begin. */
PROFPIPE_INLINE guint
profpipe_count_digits (const char *word)
{
  guint64 values = profpipe_read_le (word, 8) ^ 0x3030303030303030ULL;
  guint64 others = (values | (values + 0x7676767676767676ULL)) & 0x8080808080808080ULL;
  return others == 0 ? 8 : (guint) __builtin_ctzll (others) / 8;
}

/* The number that the first `count` of eight bytes spell, which are digits. */
PROFPIPE_INLINE guint64
profpipe_join_digits (const char *word, guint count)
{
  /* Two shifts, as one of 64 is undefined. Then neighbours merge into pairs, fours and the eight.
   */
  guint shift = 32 - 4 * count;
  guint64 value = (profpipe_read_le (word, 8) & 0x0f0f0f0f0f0f0f0fULL) << shift << shift;

  value = (value * 10 + (value >> 8)) & 0x00ff00ff00ff00ffULL;
  value = (value * 100 + (value >> 16)) & 0x0000ffff0000ffffULL;
  return (value * 10000 + (value >> 32)) & 0xffffffffULL;
}

/* Reads up to 16 digits of padded text, and returns how many they are. */
PROFPIPE_INLINE gsize
profpipe_read_digits (const char *at, guint64 *value)
{
  static const guint32 scales[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000 };
  guint count = profpipe_count_digits (at);

  *value = profpipe_join_digits (at, count);
  if (count < 8)
    return count;
  count = profpipe_count_digits (at + 8);
  *value = *value * scales[count] + profpipe_join_digits (at + 8, count);
  return 8 + count;
}

PROFPIPE_INLINE const char *
profpipe_skip_digits (const char *at, const char *end)
{
  for (; end - at >= 8; at += 8) {
    guint count = profpipe_count_digits (at);
    if (count < 8)
      return at + count;
  }
  while (at < end && profpipe_is_digit (*at))
    at++;
  return at;
}

/* Returns the length of the character past ASCII at `at`, or 0 if that byte is not UTF-8. */
static inline gsize
profpipe_utf8_length (const char *at, const char *end)
{
  gunichar character = g_utf8_get_char_validated (at, MIN (end - at, 4));
  return character > 0x10ffff ? 0 : (gsize) g_utf8_skip[(guchar) *at];
}

/* Returns room for `extra` bytes at the end of `out`; profpipe_commit() says how many were used. */
PROFPIPE_INLINE char *
profpipe_reserve (GString *out, gsize extra)
{
  gsize length = out->len;
  if (G_UNLIKELY (length + extra >= out->allocated_len)) {
    g_string_set_size (out, length + extra);
    out->len = length;
  }
  return out->str + length;
}

PROFPIPE_INLINE void
profpipe_commit (GString *out, char *end)
{
  *end = '\0';
  out->len = (gsize) (end - out->str);
}

PROFPIPE_INLINE void
profpipe_append_range (GString *out, const char *begin, const char *end)
{
  gsize length = (gsize) (end - begin);
  profpipe_commit (out, mempcpy (profpipe_reserve (out, length), begin, length));
}

/* Appends the byte or the character at `at`, or U+FFFD for a NUL or a byte that is not UTF-8.
 * Returns what follows it. */
const char *profpipe_append_character (GString *out, const char *at, const char *end);

/* As profpipe_append_character(), but escaped for a JSON string. */
const char *profpipe_append_json_character (GString *out, const char *at, const char *end);

/* Appends a text between quotes, with each of its own doubled. */
void profpipe_append_in_quotes (GString *out, const char *text);

/* Whether a spreadsheet would run a cell with this text as a formula. */
gboolean profpipe_is_formula (const char *text, gsize length);

/* Whether the text has the form that profpipe_parse_decimal() reads, whatever its size. */
gboolean profpipe_is_decimal (const char *text, gsize length);
