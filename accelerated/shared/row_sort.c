// A radix sort from the least significant digit, which is stable (SPARSE-9). It is scalar, since
// its work is scattering.
//
// What is sorted is one word a row: the row's number in the low bits, and above it as much of the
// key as fits. The key has only the bits that each column's range needs, so that is usually all.
#include "accelerated/shared/row_sort.h"

#include "accelerated/shared/loops.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

typedef struct sorter {
  uint64_t *words, *spare;
  int64_t count;
  int row_bits;
  int used_bits;  // Of each word, with the row's number.
} sorter;

static int bits_for(uint64_t largest) { return largest ? 64 - __builtin_clzll(largest) : 0; }

static uint64_t low_bits(int count) { return (UINT64_C(1) << count) - 1; }

static void sort_by_digit(sorter *state, int shift) {
  uint64_t *from = state->words, *to = state->spare;
  const int64_t count = state->count;
  int64_t starts[DIGITS] = {0};
  for (int64_t i = 0; i < count; i++) starts[from[i] >> shift & (DIGITS - 1)]++;
  for (int64_t digit = 0, total = 0; digit < DIGITS; digit++) {
    total += starts[digit];
    starts[digit] = total - starts[digit];
  }
  for (int64_t i = 0; i < count; i++) to[starts[from[i] >> shift & (DIGITS - 1)]++] = from[i];
  state->words = to;
  state->spare = from;
}

// Sorts by the bits of the key that the words hold, and then clears those.
static void sort_words(sorter *state) {
  for (int shift = state->row_bits; shift < state->used_bits; shift += DIGIT_BITS)
    sort_by_digit(state, shift);
  const uint64_t row_mask = low_bits(state->row_bits);
  uint64_t *words = state->words;
  for (int64_t i = 0, count = state->count; i < count; i++) words[i] &= row_mask;
  state->used_bits = state->row_bits;
}

// Puts a column above the key so far. Taking its least value off makes signed order unsigned.
static void add_column(sorter *state, const int64_t *column, int64_t rank) {
  const int64_t count = state->count;
  int64_t least = column[0], most = column[0];
  for (int64_t row = 1; row < count; row++) {
    least = smaller(least, column[row * rank]);
    most = column[row * rank] > most ? column[row * rank] : most;
  }
  const int width = bits_for((uint64_t)most - (uint64_t)least);
  for (int done = 0; done < width;) {
    if (state->used_bits == 64) sort_words(state);
    const int shift = state->used_bits, taken = (int)smaller(width - done, 64 - shift);
    const uint64_t row_mask = low_bits(state->row_bits);
    uint64_t *words = state->words;
    for (int64_t i = 0; i < count; i++) {
      const uint64_t key = (uint64_t)column[(words[i] & row_mask) * rank] - (uint64_t)least;
      words[i] |= key >> done << shift;  // What does not fit falls off the top.
    }
    state->used_bits += taken;
    done += taken;
  }
}

const uint64_t *karat_sorted_rows(const karat_call *call) {
  const int64_t *indices = call->inputs[0].data;
  const int64_t count = call->inputs[0].shape.at[0], rank = call->inputs[0].shape.at[1];
  uint64_t *words = call->scratch.data;
  sorter state = {words, words + count, count, bits_for(count - 1), bits_for(count - 1)};
  for (int64_t row = 0; row < count; row++) words[row] = row;
  for (int64_t i = rank - 1; i >= 0; i--)
    add_column(&state, indices + call->params.sparse.order.at[i], rank);
  sort_words(&state);
  return state.words;
}

size_t karat_sort_scratch_bytes(const karat_call *call) {
  const int64_t count = call->inputs[0].shape.at[0], rank = call->inputs[0].shape.at[1];
  return count > 1 && rank > 0 ? (size_t)count * 2 * sizeof(uint64_t) : 0;
}
