// The sparse operations. Vectors screen a chunk of rows without branching, and only ever answer
// "valid". A chunk that they do not pass is read again row by row, to find the first fault.
#include <stdatomic.h>

#include "accelerated/shared/row_sort.h"
#include "accelerated/shared/sparse_rows.h"
#include "accelerated/x86/kernels.h"
#include "reference/plan.h"

#define CHUNK 512         // Rows.
#define AHEAD 2048        // Bytes that are fetched before their turn.
#define STEP (LANES / 2)  // A screen takes a multiple of this many.

// Whether `count` rows are valid, if the one before `first` is.
typedef bool (*screen)(const matrix *rows, const int64_t *first, int64_t count);

// The low halves of two rows' coordinates in each quad, as a number that rises as the rows must.
SPECIALISED signed_longs keys_of(floats a, floats b, bool by_rows) {
  return (signed_longs)(by_rows ? PICK(a, b, 2, 0, 2, 0) : PICK(a, b, 0, 2, 0, 2));
}

// For rank 2 and extents that fit 31 bits.
SPECIALISED bool screen_keys(const matrix *rows, const int64_t *first, int64_t count,
                             bool by_rows) {
  words largest = {0};
  signed_longs all_rise = ~(signed_longs){0};
  for (const int64_t *end = first + 2 * count; first < end; first += 2 * STEP) {
    UNROLLED for (int i = 0; i < VECTOR / 32; i++)
        __builtin_prefetch((const char *)first + AHEAD + 64 * (ptrdiff_t)i);
    const floats a = load(first), b = load(first + STEP);
    largest = most(largest, most((words)a, (words)b));
    all_rise &= keys_of(a, b, by_rows) > keys_of(load(first - 2), load(first + STEP - 2), by_rows);
  }
  longs extents;
  UNROLLED for (int i = 0; i < STEP; i++) extents[i] = (uint64_t)rows->extents[i % 2];
  return sign_bits((ints)(((longs)largest >= extents) | ~all_rise)) == 0;
}

static bool screen_pairs(const matrix *rows, const int64_t *first, int64_t count) {
  return rows->order[0] == 0 ? screen_keys(rows, first, count, true)
                             : screen_keys(rows, first, count, false);
}

// Values that rise from a valid one are not negative, and only the last can be too large.
static bool screen_vector(const matrix *rows, const int64_t *first, int64_t count) {
  signed_longs all_rise = ~(signed_longs){0};
  for (int64_t i = 0; i < count; i += STEP)
    all_rise &= (signed_longs)load(first + i) > (signed_longs)load(first + i - 1);
  return sign_bits((ints)~all_rise) == 0 && first[count - 1] < rows->extents[0];
}

static screen screen_for(const matrix *rows) {
  if (rows->rank == 1) return screen_vector;
  return rows->rank == 2 && rows->extents[0] <= INT32_MAX && rows->extents[1] <= INT32_MAX
             ? screen_pairs
             : NULL;
}

typedef struct search {
  matrix rows;
  _Atomic int64_t *first_bad;
} search;

// A thread may be misled by a bad row just before its own, but that one is then the first.
static void search_rows(const void *shared, int64_t row, int64_t end, int thread) {
  (void)thread;
  const search *job = shared;
  const matrix *rows = &job->rows;
  const screen passes = screen_for(rows);
  while (row < end && row < atomic_load_explicit(job->first_bad, memory_order_relaxed)) {
    // Row 0 has none before it. Ending on a multiple keeps the next loads as aligned as the tensor.
    const int64_t room = smaller(CHUNK, end - row);
    const bool whole = passes && row > 0 && row % STEP == 0 && room >= STEP;
    const int64_t count = whole    ? room / STEP * STEP
                          : passes ? smaller(room, STEP - row % STEP)
                                   : room;
    const bool valid = whole && passes(rows, rows->indices + row * rows->rank, count);
    for (int64_t each = row; !valid && each < row + count; each++) {
      if (fault_of(rows, each) == KARAT_OK) continue;
      int64_t known = *job->first_bad;
      while (each < known && !atomic_compare_exchange_weak(job->first_bad, &known, each)) continue;
      return;
    }
    row += count;
  }
}

// SPARSE-3. Returns the row's fault, or KARAT_OK.
static karat_status find_fault(karat_call *call, int64_t *row) {
  const int64_t entries = call->inputs[0].shape.at[0];
  _Atomic int64_t first_bad = entries;
  const search job = {matrix_of(call), &first_bad};
  const screen passes = screen_for(&job.rows);
  call->path = !passes                  ? "plain loop"
               : passes == screen_pairs ? "32-bit vectors"
                                        : "64-bit vectors";
  karat_cpu_share(call, entries, (double)karat_byte_count(&call->inputs[0]) / 2, search_rows, &job);
  *row = first_bad;
  return *row == entries ? KARAT_OK : fault_of(&job.rows, *row);
}

karat_status ISA(karat_x86_validate)(karat_call *call) {
  int64_t row;
  const karat_status status = find_fault(call, &row);
  if (status == KARAT_OK) return status;
  call->error_index = row;
  return karat_refuse(call, status, "row %" PRId64 " is the first bad one", row);
}

static void spread_default(const void *job, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = job;
  const int64_t size = (int64_t)karat_dtype_size(call->outputs[0].dtype);
  char pattern[VECTOR], *output = call->outputs[0].data;
  for (int64_t i = 0; i < VECTOR; i += size) memcpy(pattern + i, call->inputs[2].data, size);
  const floats vector = load(pattern);
  int64_t at = first * size;
  for (; at + VECTOR <= end * size; at += VECTOR) store(output + at, vector);
  memcpy(output + at, pattern, end * size - at);
}

karat_status ISA(karat_x86_to_dense)(karat_call *call) {
  call->path = "unvalidated";
  const karat_status status =
      call->params.sparse.validate_indices ? ISA(karat_x86_validate)(call) : KARAT_OK;
  if (status != KARAT_OK) return status;
  const karat_tensor *output = &call->outputs[0];
  karat_cpu_share(call, karat_element_count(output), (double)karat_byte_count(output) / 2,
                  spread_default, call);
  return scatter(call)
             ? KARAT_OK
             : karat_refuse(call, KARAT_SCATTER_OUT_OF_BOUNDS, "an index is outside the shape");
}

typedef struct permutation {
  const karat_call *call;
  const uint64_t *sources;  // NULL if each row stays.
} permutation;

static void move_rows(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const permutation *job = shared;
  for (int which = 0; which < 2; which++) {
    const karat_tensor *input = &job->call->inputs[which];
    const int64_t size = (int64_t)karat_byte_count(input) / input->shape.at[0];
    const char *from = input->data;
    char *to = job->call->outputs[which].data;
    if (size == 0) continue;
    if (!job->sources) memcpy(to + first * size, from + first * size, (end - first) * size);
    // A constant size makes a move one instruction.
    const int64_t usual = size <= 16 && (size & (size - 1)) == 0 ? size : 0;
    UNROLLED for (int shift = 0; shift <= 4; shift++) {
      for (int64_t i = first; job->sources && usual == 1 << shift && i < end; i++)
        memcpy(to + (i << shift), from + (job->sources[i] << shift), 1 << shift);
    }
    for (int64_t i = first; job->sources && !usual && i < end; i++)
      memcpy(to + i * size, from + job->sources[i] * size, size);
  }
}

// Rows that are valid are in order already.
karat_status ISA(karat_x86_reorder)(karat_call *call) {
  int64_t row;
  const bool sorts = karat_sort_scratch_bytes(call) > 0 && find_fault(call, &row) != KARAT_OK;
  const permutation job = {call, sorts ? karat_sorted_rows(call) : NULL};
  call->path = sorts ? "radix sort" : "in order";
  karat_cpu_share(call, call->inputs[0].shape.at[0], (double)karat_byte_count(&call->inputs[0]),
                  move_rows, &job);
  return KARAT_OK;
}
