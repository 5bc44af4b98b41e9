// What the vector loops of the CPU ports are written with.
#ifndef KARAT_ACCELERATED_SHARED_LOOPS_H_
#define KARAT_ACCELERATED_SHARED_LOOPS_H_

#include <stddef.h>
#include <stdint.h>

// For a function that is written once and specialised by its callers' constant arguments.
#define SPECIALISED static inline __attribute__((always_inline))
// For a loop of a constant length, so that the arrays that it indexes can live in registers.
#define UNROLLED _Pragma("GCC unroll 32")

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// Steps through `count` >= `width` items, `width` at a time, and gives `count` after the last step.
// That one moves back to end with the items, so it repeats some instead of passing the end (GEN-3).
static inline ptrdiff_t next_vector(ptrdiff_t at, ptrdiff_t width, ptrdiff_t count) {
  if (at + 2 * width <= count) return at + width;
  return at + width >= count ? count : count - width;
}

#endif  // KARAT_ACCELERATED_SHARED_LOOPS_H_
