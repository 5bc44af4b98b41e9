// Faults of optimised sparse kernels.
#include "conformance/planted/blind/blind.h"

// The C library.
#include <stdlib.h>

static int64_t entries_of(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static int64_t rank_of(const karat_call *call) { return call->inputs[0].shape.at[1]; }

static int64_t *row_at(const karat_tensor *indices, int64_t row) {
  return (int64_t *)indices->data + row * indices->shape.at[1];
}

static bool has_entries(const karat_call *call, int64_t least) {
  return rank_of(call) > 0 && entries_of(call) >= least;
}

static bool in_bounds(const karat_call *call, int64_t row) {
  const int64_t *at = row_at(&call->inputs[0], row);
  for (int64_t d = 0; d < rank_of(call); d++) {
    if (at[d] < 0 || at[d] >= call->params.sparse.shape.at[d]) return false;
  }
  return true;
}

// A row's place in the dense tensor, with the dimensions in the call's order.
static uint64_t place_of(const karat_call *call, int64_t row) {
  const karat_sparse_params *p = &call->params.sparse;
  uint64_t place = 0;
  for (int64_t i = 0; i < rank_of(call); i++) {
    const int64_t d = call->op == KARAT_SPARSE_TO_DENSE ? i : p->order.at[i];
    place = place * (uint64_t)p->shape.at[d] + (uint64_t)row_at(&call->inputs[0], row)[d];
  }
  return place;
}

// Whether the dense tensor has at most 2^63 - 1 elements, and none of its extents is 0.
static bool places_fit(const karat_call *call) {
  int64_t room = INT64_MAX;
  for (int64_t d = 0; d < rank_of(call); d++) {
    if (call->params.sparse.shape.at[d] == 0) return false;
    room /= call->params.sparse.shape.at[d];
  }
  return room > 0;
}

static bool all_in_bounds(const karat_call *call) {
  for (int64_t row = 0; row < entries_of(call); row++) {
    if (!in_bounds(call, row)) return false;
  }
  return true;
}

static void keep_rows(karat_tensor *tensor, int64_t first, int64_t end) {
  tensor->shape.at[0] = 1;
  tensor->data = (char *)tensor->data + (size_t)first * karat_byte_count(tensor);
  tensor->shape.at[0] = end - first;
}

// Validates or reorders some of the rows by themselves.
static karat_status run_rows(karat_call *call, int64_t first, int64_t end) {
  karat_call part = *call;
  keep_rows(&part.inputs[0], first, end);
  if (call->op == KARAT_SPARSE_REORDER) {
    keep_rows(&part.inputs[1], first, end);
    keep_rows(&part.outputs[0], first, end);
    keep_rows(&part.outputs[1], first, end);
  }
  const karat_status status = karat_reference_run(&part);
  if (status != KARAT_OK) call->error_index = first + part.error_index;
  return status;
}

typedef struct keyed_row {
  uint64_t key;
  int64_t tie, row;
} keyed_row;

static int compare_rows(const keyed_row *a, const keyed_row *b) {
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->tie > b->tie) - (a->tie < b->tie);
}

static int compare_keyed(const void *a, const void *b) { return compare_rows(a, b); }

// Sorts the keys, writes the rows and values in that order, and frees the keys.
static karat_status write_sorted(karat_call *call, keyed_row *keys) {
  qsort(keys, (size_t)entries_of(call), sizeof *keys, compare_keyed);
  for (int64_t i = 0; i < entries_of(call); i++) {
    memcpy(row_at(&call->outputs[0], i), row_at(&call->inputs[0], keys[i].row),
           (size_t)rank_of(call) * sizeof(int64_t));
    karat_move(&call->outputs[1], i, &call->inputs[1], keys[i].row);
  }
  free(keys);
  return KARAT_OK;
}

// Each thread validates its own share of a long list. None compares its first row with the last row
// of the share before.
BLIND_RUN(validation_skips_thread_seams) {
  if (!has_entries(call, 16384)) return karat_reference_run(call);
  const int64_t threads = karat_thread_count(call);
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share share = karat_share_of(thread, threads, entries_of(call));
    const karat_status status = run_rows(call, share.first, share.end);
    if (status != KARAT_OK) return status;
  }
  return KARAT_OK;
}

// The vector path for matrices compares flat places in 32-bit lanes. It tests that each extent fits
// in 32 bits, but not that their product does.
BLIND_RUN(matrix_validation_uses_32_bit_places) {
  const karat_list *shape = &call->params.sparse.shape;
  if (!has_entries(call, 256) || rank_of(call) != 2 || shape->at[0] > INT32_MAX ||
      shape->at[1] > INT32_MAX) {
    return karat_reference_run(call);
  }
  uint32_t before = 0;
  for (int64_t row = 0; row < entries_of(call); row++) {
    const uint32_t place = (uint32_t)place_of(call, row);
    if (!in_bounds(call, row) || (row > 0 && place <= before)) {
      call->error_index = row;
      if (!in_bounds(call, row)) return KARAT_OUT_OF_BOUNDS;
      return place == before ? KARAT_REPEATED : KARAT_OUT_OF_ORDER;
    }
    before = place;
  }
  return KARAT_OK;
}

// Outputs of 2 MiB or more are filled in bands of 256 KiB, each of which finds its entries by
// binary search. That needs sorted rows, but is done without validation too.
BLIND_RUN(banded_scatter_assumes_sorted_rows) {
  const karat_status status = karat_reference_run(call);
  karat_tensor *output = &call->outputs[0];
  if (status != KARAT_OK || call->params.sparse.validate_indices || !has_entries(call, 1024) ||
      karat_byte_count(output) < (size_t)2 << 20) {
    return status;
  }
  for (int64_t row = 0; row < entries_of(call); row++) {
    karat_move(output, (int64_t)place_of(call, row), &call->inputs[2], 0);
  }
  const uint64_t band = ((size_t)256 << 10) / karat_dtype_size(output->dtype);
  for (uint64_t first = 0; first < (uint64_t)karat_element_count(output); first += band) {
    int64_t row = 0;
    for (int64_t end = entries_of(call); row < end;) {
      const int64_t middle = row + (end - row) / 2;
      if (place_of(call, middle) < first) {
        row = middle + 1;
      } else {
        end = middle;
      }
    }
    for (; row < entries_of(call) && place_of(call, row) - first < band; row++) {
      karat_move(output, (int64_t)place_of(call, row), &call->inputs[1], row);
    }
  }
  return status;
}

// Outputs of 1 MiB or more are filled by streaming a 32-bit pattern. An 8-byte default has its low
// half repeated, which is right for 0 and -1.
BLIND_RUN(streamed_default_repeats_low_half) {
  if (karat_dtype_size(call->outputs[0].dtype) != 8 ||
      karat_byte_count(&call->outputs[0]) < (size_t)1 << 20) {
    return karat_reference_run(call);
  }
  uint64_t pattern;
  memcpy(&pattern, call->inputs[2].data, sizeof pattern);
  pattern = (pattern << 32) | (uint32_t)pattern;
  karat_call changed = *call;
  changed.inputs[2].data = &pattern;
  const karat_status status = karat_reference_run(&changed);
  call->error_index = changed.error_index;
  return status;
}

// Sixteen entries whose first and last places are 15 apart are stored as one vector. Without
// validation, those between them need not be in order.
BLIND_RUN(scatter_judges_run_by_its_ends) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.sparse.validate_indices || !has_entries(call, 16)) {
    return status;
  }
  for (int64_t row = 0; row < entries_of(call); row++) {
    karat_move(&call->outputs[0], (int64_t)place_of(call, row), &call->inputs[2], 0);
  }
  for (int64_t first = 0; first < entries_of(call); first += 16) {
    const int64_t count = entries_of(call) - first < 16 ? entries_of(call) - first : 16;
    const uint64_t start = place_of(call, first);
    const bool is_run = count == 16 && place_of(call, first + 15) == start + 15;
    for (int64_t i = 0; i < count; i++) {
      const uint64_t place = is_run ? start + (uint64_t)i : place_of(call, first + i);
      karat_move(&call->outputs[0], (int64_t)place, &call->inputs[1], first + i);
    }
  }
  return status;
}

// In the parallel radix sort, threads claim their part of each bucket with an atomic add. Equal
// rows of different threads then come out in the order in which the threads ran.
BLIND_RUN(radix_buckets_claimed_in_thread_order) {
  const int64_t threads = karat_thread_count(call);
  if (threads < 2 || !has_entries(call, 32768) || !places_fit(call) || !all_in_bounds(call)) {
    return karat_reference_run(call);
  }
  keyed_row *keys = calloc((size_t)entries_of(call), sizeof *keys);
  if (!keys) return KARAT_FAILED;
  for (int64_t turn = 0, claimed = 0; turn < threads; turn++) {
    const int64_t thread = karat_thread_at(call, turn, threads);
    const karat_share share = karat_share_of(thread, threads, entries_of(call));
    for (int64_t row = share.first; row < share.end; row++) {
      keys[row] = (keyed_row){place_of(call, row), claimed++, row};
    }
  }
  return write_sorted(call, keys);
}

// Long lists are sorted as single words, with the flat place above the row's number. The path tests
// that the place fits in a word, but not that both do.
BLIND_RUN(packed_sort_key_loses_top_bits) {
  if (!has_entries(call, 2048) || !places_fit(call) || !all_in_bounds(call)) {
    return karat_reference_run(call);
  }
  keyed_row *keys = calloc((size_t)entries_of(call), sizeof *keys);
  if (!keys) return KARAT_FAILED;
  int row_bits = 0;
  while ((entries_of(call) - 1) >> row_bits) row_bits++;
  for (int64_t row = 0; row < entries_of(call); row++) {
    keys[row] = (keyed_row){place_of(call, row) << row_bits, row, row};
  }
  return write_sorted(call, keys);
}

// Where the leading coordinate is in order already and its segments are short on average, each is
// sorted by itself in a buffer of 1,024 rows. A longer one is sorted in pieces that are not merged.
BLIND_RUN(long_segment_sorted_in_pieces) {
  if (!has_entries(call, 4096) || rank_of(call) < 2) return karat_reference_run(call);
  const int64_t rank = rank_of(call), entries = entries_of(call);
  const int64_t *lead = row_at(&call->inputs[0], 0) + call->params.sparse.order.at[0];
  int64_t segments = 1;
  for (int64_t row = 1; row < entries; row++) {
    if (lead[row * rank] < lead[(row - 1) * rank]) return karat_reference_run(call);
    segments += lead[row * rank] != lead[(row - 1) * rank];
  }
  if (entries / segments > 256) return karat_reference_run(call);
  karat_status status = KARAT_OK;
  for (int64_t first = 0, end = 0; first < entries && status == KARAT_OK; first = end) {
    while (end < entries && end - first < 1024 && lead[end * rank] == lead[first * rank]) end++;
    status = run_rows(call, first, end);
  }
  return status;
}
