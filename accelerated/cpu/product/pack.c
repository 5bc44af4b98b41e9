#include "accelerated/cpu/product/pack.h"

#include "accelerated/cpu/product/tile.h"

#define CHUNK 64  // Words of each line, between the two steps of pack_lines().

SPECIALISED void transpose_some(const char *const given[LANES], int64_t count, int64_t offset,
                                int64_t bytes, float *to, int64_t pitch) {
  const char *lines[LANES];
  UNROLLED for (int i = 0; i < LANES; i++) lines[i] = given[i];
  floats columns[4];
  const int64_t whole = bytes < 16 ? 0 : bytes & -4;
  for (int64_t at = 0; at < whole; at = next_vector(at, 16, whole)) {
    load_transposed(lines, offset + at, columns);
    UNROLLED for (int i = 0; i < 4; i++)
        store_some(KARAT_F32, to + ((at >> 2) + i) * pitch, count, columns[i]);
  }
  if (whole == bytes) return;
  words padded[LANES];
  for (int i = 0; i < LANES; i++) {
    padded[i] = load_bytes(given[i] + offset + whole, bytes - whole);
    lines[i] = (const char *)&padded[i];
  }
  load_transposed(lines, 0, columns);
  for (int64_t i = 0; whole + 4 * i < bytes; i++)
    store_some(KARAT_F32, to + (whole / 4 + i) * pitch, count, columns[i]);
}

void transpose_words(const char *const lines[LANES], int64_t count, int64_t offset, int64_t bytes,
                     float *to, int64_t pitch) {
  if (count >= LANES) {
    transpose_some(lines, LANES, offset, bytes, to, pitch);
  } else {
    transpose_some(lines, count, offset, bytes, to, pitch);
  }
}

SPECIALISED void expand(karat_dtype type, const words *from, int64_t count, float *to,
                        int64_t pitch) {
  const int rows = type == TERMS ? (int)sizeof(term) : per_word(type);
  for (int64_t word = 0; word < count; word++) {
    const words lanes = from[word];
    UNROLLED for (int i = 0; i < rows; i++, to += pitch)
        store(to, type == TERMS ? (floats)terms_of(lanes, i) : element_of(type, lanes, i));
  }
}

void pack_lines(karat_dtype type, const char *const *lines, int64_t count, int64_t first,
                int64_t terms, float *to, int64_t pitch) {
  const int64_t offset = bytes_of(type, first), bytes = bytes_of(type, terms),
                rows_per_word = type == TERMS ? (int)sizeof(term) : per_word(type);
  words chunk[CHUNK];
  for (int64_t line = 0; line < count; line += LANES) {
    if (type == KARAT_F32) transpose_words(lines + line, LANES, offset, bytes, to + line, pitch);
    for (int64_t at = 0; type != KARAT_F32 && at < bytes; at += 4 * (int64_t)CHUNK) {
      const int64_t length = smaller(4 * (int64_t)CHUNK, bytes - at);
      float *part = to + line + at / 4 * rows_per_word * pitch;
      transpose_words(lines + line, LANES, offset + at, length, (float *)chunk, LANES);
      if (type == TERMS) {
        expand(TERMS, chunk, (length + 3) / 4, part, pitch);
      } else {
        WITH_ANY_TYPE(type, expand, chunk, (length + 3) / 4, part, pitch);
      }
    }
  }
}

#define TERMS_AHEAD 6

SPECIALISED void copy_across(karat_dtype type, crosswise from, float *to, int64_t panel_pitch) {
  const int64_t whole = from.count & -PANEL, few = from.count & (PANEL - 1);
  for (int64_t left = from.terms; left > 0; left--, from.data += from.pitch, to += PANEL) {
    float *panel = to;
    for (int64_t at = 0; at < whole; at += PANEL, panel += panel_pitch) {
      prefetch(from.data, bytes_of(type, at) + TERMS_AHEAD * from.pitch);
      UNROLLED for (int64_t i = 0; i < PANEL; i += LANES)
          store(panel + i, load_elements(type, from.data + bytes_of(type, at + i), LANES));
    }
    for (int64_t i = 0; i < few; i += LANES)
      store(panel + i, load_elements(type, from.data + bytes_of(type, whole + i), few - i));
  }
}

static void interleave_across(crosswise from, float *to, int64_t panel_pitch) {
  const int bits = 8 * sizeof(term);
  const int32_t kept = from.type == KARAT_U8 ? 0xff : -1;
  for (int64_t first = 0; first < from.terms; first += TERMS_PER_WORD, to += PANEL) {
    for (int64_t at = 0; at < from.count; at += LANES) {
      words word = {0};
      UNROLLED for (int64_t i = 0; i < TERMS_PER_WORD; i++) {
        if (first + i >= from.terms) break;
        const char *bytes = from.data + (first + i) * from.pitch + at;
        const ints values = at + LANES <= from.count ? load_signed_bytes(bytes, LANES)
                                                     : load_signed_bytes(bytes, from.count - at);
        word |= (words)(((values & kept) - from.offset) & ((1 << bits) - 1)) << bits * i;
      }
      store(to + at / PANEL * panel_pitch + at % PANEL, (floats)word);
    }
  }
}

void pack_across(const crosswise *from, float *to, int64_t panel_pitch) {
  if (from->integers) {
    interleave_across(*from, to, panel_pitch);
  } else {
    WITH_ANY_TYPE(from->type, copy_across, *from, to, panel_pitch);
  }
}
