// Faults of optimised kernels for sparse indices.
#include "conformance/planted/blind/blind.h"

// The standard library.
#include <stdlib.h>

static int64_t entries_of(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static int64_t rank_of(const karat_call *call) { return call->inputs[0].shape.at[1]; }

// Whether there are at least so many rows, and they have coordinates.
static bool has_rows(const karat_call *call, int64_t least) {
  return rank_of(call) > 0 && entries_of(call) >= least;
}

static const int64_t *row_of(const karat_call *call, int64_t entry) {
  return (const int64_t *)call->inputs[0].data + entry * rank_of(call);
}

// Where in the dense output an entry belongs, once its bounds are checked.
static int64_t place_of(const karat_call *call, int64_t entry) {
  int64_t place = 0;
  for (int64_t j = 0; j < rank_of(call); j++)
    place = place * call->params.sparse.shape.at[j] + row_of(call, entry)[j];
  return place;
}

static void fill_default(karat_call *call, int64_t first, int64_t end) {
  for (int64_t i = first; i < end; i++) karat_move(&call->outputs[0], i, &call->inputs[2], 0);
}

// A row as a sort sees it. Of rows with one key, that with the lower `tie` comes first.
typedef struct sort_item {
  uint64_t key;
  int64_t tie, entry;
} sort_item;

// NOLINTNEXTLINE(bugprone-easily-swappable-parameters): qsort sets the signature.
static int compare_items(const void *left, const void *right) {
  const sort_item *a = left, *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->tie > b->tie) - (a->tie < b->tie);
}

// Keys each row by its flat place in the call's order. False if a coordinate is out of bounds or a
// place may not fit in 63 bits: the kernels leave such calls to a general sort.
static bool key_rows(const karat_call *call, sort_item *items) {
  const karat_sparse_params *p = &call->params.sparse;
  int64_t room = INT64_MAX;
  for (int64_t j = 0; j < rank_of(call); j++) {
    if (p->shape.at[j] == 0 || p->shape.at[j] > room) return false;
    room /= p->shape.at[j];
  }
  for (int64_t i = 0; i < entries_of(call); i++) {
    int64_t place = 0;
    for (int64_t j = 0; j < rank_of(call); j++) {
      const int64_t extent = p->shape.at[p->order.at[j]], at = row_of(call, i)[p->order.at[j]];
      if (at < 0 || at >= extent) return false;
      place = place * extent + at;
    }
    items[i] = (sort_item){(uint64_t)place, i, i};
  }
  return true;
}

// Reorders by flat places, which `spoil` changes into what a faulty sort goes by.
static karat_status sort_by_place(karat_call *call, void (*spoil)(sort_item *, int64_t)) {
  const int64_t entries = entries_of(call), rank = rank_of(call);
  sort_item *items = calloc((size_t)entries, sizeof *items);
  if (items == NULL) return KARAT_FAILED;
  if (!key_rows(call, items)) {
    free(items);
    return karat_reference_run(call);
  }
  spoil(items, entries);
  qsort(items, (size_t)entries, sizeof *items, compare_items);
  for (int64_t i = 0; i < entries; i++) {
    memcpy((int64_t *)call->outputs[0].data + i * rank, row_of(call, items[i].entry),
           (size_t)rank * sizeof(int64_t));
    karat_move(&call->outputs[1], i, &call->inputs[1], items[i].entry);
  }
  free(items);
  return KARAT_OK;
}

// Where every extent fits in 32 bits, full blocks of 64 rows are narrowed to fill twice the lanes.
// They are checked only afterwards, so an id whose low half is in range passes.
BLIND_RUN(ids_narrowed_before_bounds_check) {
  if (!has_rows(call, 64)) return karat_reference_run(call);
  for (int64_t j = 0; j < rank_of(call); j++) {
    if (call->params.sparse.shape.at[j] > INT32_MAX) return karat_reference_run(call);
  }
  int64_t *narrowed = malloc(karat_byte_count(&call->inputs[0]));
  if (narrowed == NULL) return KARAT_FAILED;
  void *indices = call->inputs[0].data;
  memcpy(narrowed, indices, karat_byte_count(&call->inputs[0]));
  const int64_t blocked = entries_of(call) / 64 * 64 * rank_of(call);
  for (int64_t i = 0; i < blocked; i++) narrowed[i] = karat_narrow(row_of(call, 0)[i]);
  call->inputs[0].data = narrowed;
  const karat_status status = karat_reference_run(call);
  call->inputs[0].data = indices;
  free(narrowed);
  return status;
}

// The vector path for matrices builds its 64-bit test of order from signed 32-bit comparisons. The
// low halves need an unsigned one, so ids that differ first in bit 31 compare the wrong way round.
BLIND_RUN(order_test_takes_low_halves_as_signed) {
  if (!has_rows(call, 32) || rank_of(call) != 2) return karat_reference_run(call);
  const karat_sparse_params *p = &call->params.sparse;
  for (int64_t i = 0; i < entries_of(call); i++) {
    const int64_t *row = row_of(call, i);
    karat_status status = KARAT_OK;
    if (row[0] < 0 || row[0] >= p->shape.at[0] || row[1] < 0 || row[1] >= p->shape.at[1]) {
      status = KARAT_OUT_OF_BOUNDS;
    } else if (i > 0) {
      const int64_t *before = row - 2, major = p->order.at[0], sign = INT64_C(1) << 31;
      const int64_t j = row[major] != before[major] ? major : 1 - major;
      if (row[j] == before[j]) status = KARAT_REPEATED;
      if ((row[j] ^ sign) < (before[j] ^ sign)) status = KARAT_OUT_OF_ORDER;
    }
    if (status == KARAT_OK) continue;
    call->error_index = i;
    return status;
  }
  return KARAT_OK;
}

// The scatter of 16 lanes masks off each lane whose place conflicts with that of an earlier lane.
// So within a vector the first duplicate wins.
BLIND_RUN(conflict_mask_keeps_first_duplicate) {
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || call->params.sparse.validate_indices || !has_rows(call, 64) ||
      karat_dtype_size(call->outputs[0].dtype) < 4)
    return status;
  const int64_t entries = entries_of(call), blocked = entries - entries % 16;
  for (int64_t i = 0; i < entries; i++) {
    const int64_t entry = i < blocked ? i ^ 15 : i;
    karat_move(&call->outputs[0], place_of(call, entry), &call->inputs[1], entry);
  }
  return status;
}

// The scatter into a matrix finds its places with a fused multiply-add in f32, since both extents
// are exact in that type. Their product need not be, and places beyond 2^24 are rounded.
BLIND_RUN(scatter_place_computed_in_f32) {
  const int64_t *shape = call->params.sparse.shape.at, exact = INT64_C(1) << 24;
  const int64_t count = karat_element_count(&call->outputs[0]);
  if (!has_rows(call, 16) || rank_of(call) != 2 || shape[0] > exact || shape[1] > exact ||
      count <= exact)
    return karat_reference_run(call);
  const karat_status status = karat_reference_screen(call);
  if (status != KARAT_OK) return status;
  fill_default(call, 0, count);
  for (int64_t i = 0; i < entries_of(call); i++) {
    const int64_t place = (int64_t)(float)place_of(call, i);
    if (place < count) karat_move(&call->outputs[0], place, &call->inputs[1], i);
  }
  return KARAT_OK;
}

// Validated entries are written in one pass, each after the gap before it. A thread starts its
// cursor at its own first entry, so the gap between two threads' shares gets no default.
BLIND_RUN(gap_between_shares_gets_no_default) {
  const int64_t threads = karat_thread_count(call), entries = entries_of(call);
  if (!call->params.sparse.validate_indices || threads < 2 || !has_rows(call, 512 * threads))
    return karat_reference_run(call);
  const karat_status status = karat_reference_screen(call);
  if (status != KARAT_OK) return status;
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share share = karat_share_of(thread, threads, entries);
    int64_t cursor = thread == 0 ? 0 : place_of(call, share.first);
    for (int64_t i = share.first; i < share.end; i++) {
      const int64_t place = place_of(call, i);
      fill_default(call, cursor, place);
      karat_move(&call->outputs[0], place, &call->inputs[1], i);
      cursor = place + 1;
    }
    if (share.end == entries) fill_default(call, cursor, karat_element_count(&call->outputs[0]));
  }
  return KARAT_OK;
}

static void prefer_later_tiles(sort_item *items, int64_t count) {
  for (int64_t i = 0; i < count; i++) items[i].tie = i % 4096 - i / 4096 * 4096;
}

// Tiles of 4,096 rows are sorted stably in the cache. The branch-free merge of the tiles takes the
// left row only if it is less, so of equal rows those of the later tile come first.
BLIND_RUN(tile_merge_takes_right_row_on_ties) {
  return has_rows(call, 4097) ? sort_by_place(call, prefer_later_tiles) : karat_reference_run(call);
}

static void keep_ceiling_log_bits(sort_item *items, int64_t count) {
  uint64_t largest = 0;
  for (int64_t i = 0; i < count; i++) {
    if (items[i].key > largest) largest = items[i].key;
  }
  uint64_t limit = 1;
  while (limit < largest) limit *= 2;
  for (int64_t i = 0; i < count; i++) items[i].key &= limit - 1;
}

// The radix sort looks at only ceil(log2(largest key)) bits. That is one too few if the largest key
// is a power of two, such as the id for unknown words after 2^n buckets, which then sorts as zero.
BLIND_RUN(radix_bits_short_for_power_of_two) {
  return has_rows(call, 256) ? sort_by_place(call, keep_ceiling_log_bits)
                             : karat_reference_run(call);
}

static void round_keys_to_double(sort_item *items, int64_t count) {
  for (int64_t i = 0; i < count; i++) items[i].key = (uint64_t)(double)items[i].key;
}

// The vector sort holds its keys as doubles, which have a minimum and a maximum instruction. Places
// beyond 2^53, as hashed ids give, are rounded, and neighbours stay in the order they came in.
BLIND_RUN(sort_keys_held_as_doubles) {
  return has_rows(call, 128) ? sort_by_place(call, round_keys_to_double)
                             : karat_reference_run(call);
}
