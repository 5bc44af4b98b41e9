// Operands are turned so that each lane has a line of its own: a column of a product, or a key.
// That is done on words of 32 bits, whatever they hold, so narrow types take fewer shuffles.
#ifndef KARAT_ACCELERATED_CPU_PRODUCT_PACK_H_
#define KARAT_ACCELERATED_CPU_PRODUCT_PACK_H_

#include "accelerated/cpu/quant/convert.h"

#define transpose_words ISA(karat_cpu_transpose_words)
#define pack_lines ISA(karat_cpu_pack_lines)
#define pack_across ISA(karat_cpu_pack_across)

#define TERMS (Q4 + 1)   // As a type: i8, to be packed as words of `term`.
#define MOST_PER_WORD 8  // So pack_lines() may write this many terms too many, less one.

// Lines that lie a fixed distance apart. Spare ones repeat the last, and so stay in the tensor.
static inline void list_lines(const void *first, int64_t pitch, int64_t count, int64_t slots,
                              const char **lines) {
  for (int64_t i = 0; i < slots; i++)
    lines[i] = (const char *)first + smaller(i, count - 1) * pitch;
}

// Reads `bytes` from `offset` on in each of a vector of lines, and writes word w of line i to
// to[w * pitch + i], for the first `count` lines. The last word is filled up with zeros.
void transpose_words(const char *const lines[LANES], int64_t count, int64_t offset, int64_t bytes,
                     float *to, int64_t pitch);

// The same for whole vectors of lines, but it writes terms, as f32 or as TERMS.
void pack_lines(karat_dtype type, const char *const *lines, int64_t count, int64_t first,
                int64_t terms, float *to, int64_t pitch);

// For a matrix whose lines are neighbours, and whose terms are `pitch` bytes apart. It writes
// [count / PANEL][words][PANEL]. With `integers`, the type is i8 or u8.
typedef struct crosswise {
  karat_dtype type;
  bool integers;
  const char *data;
  int64_t pitch, count, terms;
  int32_t offset;  // An integer less this is its term.
} crosswise;

void pack_across(const crosswise *from, float *to, int64_t panel_pitch);

#endif  // KARAT_ACCELERATED_CPU_PRODUCT_PACK_H_
