// Mistakes in optimised sparse operations.
#include <stdlib.h>

#include "conformance/planted/blind/blind.h"

static int64_t entry_count(const karat_call *call) { return call->inputs[0].shape.at[0]; }

static bool is_column_major(const karat_call *call) {
  return call->params.sparse.order.length == 2 && call->params.sparse.order.at[0] == 1;
}

// Runs a changed copy of a call, and reports its error as the call's own.
static karat_status run_instead(karat_call *call, karat_call *changed) {
  const karat_status status = karat_reference_run(changed);
  call->error_index = changed->error_index;
  memcpy(call->note, changed->note, sizeof call->note);
  return status;
}

// An entry's flat place, modulo 2^64, with the dimensions taken in the call's order.
static uint64_t place_of(const karat_call *call, int64_t entry) {
  const karat_sparse_params *params = &call->params.sparse;
  const int64_t rank = params->shape.length, *indices = call->inputs[0].data;
  uint64_t place = 0;
  for (int64_t i = 0; i < rank; i++) {
    const int64_t dim = call->op == KARAT_SPARSE_REORDER ? params->order.at[i] : i;
    place = place * (uint64_t)params->shape.at[dim] + (uint64_t)indices[entry * rank + dim];
  }
  return place;
}

// The number of flat places, or 0 if they overflow or a coordinate is out of bounds.
static int64_t sortable_places(const karat_call *call) {
  const karat_list *shape = &call->params.sparse.shape;
  const int64_t *indices = call->inputs[0].data;
  int64_t places = 1;
  for (int64_t dim = 0; dim < shape->length; dim++) {
    if (shape->at[dim] == 0 || shape->at[dim] > INT64_MAX / places) return 0;
    places *= shape->at[dim];
    for (int64_t entry = 0; entry < entry_count(call); entry++) {
      const int64_t coordinate = indices[entry * shape->length + dim];
      if (coordinate < 0 || coordinate >= shape->at[dim]) return 0;
    }
  }
  return places;
}

typedef struct sort_item {
  int64_t key, entry;
} sort_item;

static bool comes_after(const sort_item *a, const sort_item *b) {
  return a->key != b->key ? a->key > b->key : a->entry > b->entry;
}

static int compare_items(const void *a, const void *b) {
  return comes_after(a, b) - comes_after(b, a);
}

// The entries, sorted stably by their place modulo a number. The caller frees them.
static sort_item *sorted_modulo(const karat_call *call, uint64_t modulus) {
  const int64_t entries = entry_count(call);
  sort_item *items = calloc((size_t)entries, sizeof *items);
  if (!items) return NULL;
  for (int64_t i = 0; i < entries; i++) {
    items[i] = (sort_item){(int64_t)(place_of(call, i) % modulus), i};
  }
  qsort(items, (size_t)entries, sizeof *items, compare_items);
  return items;
}

static void emit(karat_call *call, int64_t to, int64_t from) {
  const int64_t rank = call->params.sparse.shape.length;
  for (int64_t dim = 0; dim < rank; dim++) {
    karat_move(&call->outputs[0], to * rank + dim, &call->inputs[0], from * rank + dim);
  }
  karat_move(&call->outputs[1], to, &call->inputs[1], from);
}

// Writes the entries in the order of the items, and frees those.
static karat_status emit_all(karat_call *call, sort_item *items) {
  if (!items) return KARAT_FAILED;
  for (int64_t i = 0; i < entry_count(call); i++) emit(call, i, items[i].entry);
  free(items);
  return KARAT_OK;
}

// The first thread to find a bad row reports it and cancels the others, even those before it.
BLIND_RUN(first_thread_to_fail_names_the_row) {
  const int64_t entries = entry_count(call), rank = call->params.sparse.shape.length;
  const int64_t threads = karat_thread_count(call);
  if (entries < 16384 || rank == 0) return karat_reference_run(call);
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share rows = karat_share_of(karat_thread_at(call, turn, threads), threads, entries);
    const int64_t first = rows.first > 0 ? rows.first - 1 : 0;
    karat_call part = *call;
    part.inputs[0].data = (int64_t *)call->inputs[0].data + first * rank;
    part.inputs[0].shape.at[0] = rows.end - first;
    const karat_status status = run_instead(call, &part);
    if (status == KARAT_OK) continue;
    call->error_index += first;
    return status;
  }
  return KARAT_OK;
}

// The vector path for matrices swaps each pair of coordinates into the order of comparison, but
// leaves the vector of extents as it was.
BLIND_RUN(swapped_lanes_keep_unswapped_extents) {
  if (!is_column_major(call) || entry_count(call) < 64) return karat_reference_run(call);
  const karat_list *shape = &call->params.sparse.shape;
  karat_call changed = *call;
  changed.params.sparse.shape = KARAT_LIST(shape->at[1], shape->at[0]);
  return run_instead(call, &changed);
}

// The vector scatter tests only the flat place, so a column past the end lands in the next row.
BLIND_RUN(scatter_checks_only_the_flat_place) {
  const int64_t entries = entry_count(call);
  const karat_sparse_params *params = &call->params.sparse;
  if (params->validate_indices || params->shape.length < 2 || entries < 64) {
    return karat_reference_run(call);
  }
  uint64_t *places = calloc((size_t)entries, sizeof *places);
  if (!places) return KARAT_FAILED;
  for (int64_t i = 0; i < entries; i++) places[i] = place_of(call, i);
  karat_call flat = *call;
  flat.inputs[0].data = places;
  flat.inputs[0].shape.at[1] = 1;
  flat.outputs[0].shape = KARAT_LIST(karat_element_count(&call->outputs[0]));
  flat.params.sparse.shape = flat.outputs[0].shape;
  const karat_status status = run_instead(call, &flat);
  free(places);
  return status;
}

// Each thread fills its share of the output and then scatters its share of the entries. With no
// barrier between the two, a later fill erases values that are already in place.
BLIND_RUN(no_barrier_between_fill_and_scatter) {
  karat_tensor *output = &call->outputs[0];
  if (!call->params.sparse.validate_indices || karat_byte_count(output) < 1048576) {
    return karat_reference_run(call);
  }
  const karat_status status = karat_reference_screen(call);
  const int64_t threads = karat_thread_count(call);
  for (int64_t turn = 0; turn < threads && status == KARAT_OK; turn++) {
    const int64_t thread = karat_thread_at(call, turn, threads);
    const karat_share fill = karat_share_of(thread, threads, karat_element_count(output));
    const karat_share own = karat_share_of(thread, threads, entry_count(call));
    for (int64_t i = fill.first; i < fill.end; i++) karat_move(output, i, &call->inputs[2], 0);
    for (int64_t i = own.first; i < own.end; i++) {
      karat_move(output, (int64_t)place_of(call, i), &call->inputs[1], i);
    }
  }
  return status;
}

// Narrow values are scattered sixteen at a time, by reading, changing and writing 32-bit words.
// Validated places differ, but two lanes can share a word, and the later one undoes the earlier.
BLIND_RUN(narrow_scatter_lanes_share_a_word) {
  karat_tensor *output = &call->outputs[0];
  const uint64_t size = karat_dtype_size(output->dtype);
  const int64_t entries = entry_count(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || !call->params.sparse.validate_indices) return status;
  if (size > 2 || entries < 256) return status;
  for (int64_t i = 0; i < entries / 16 * 16; i++) {
    const uint64_t place = place_of(call, i);
    if (i % 16 != 15 && place * size / 4 == place_of(call, i + 1) * size / 4) {
      karat_move(output, (int64_t)place, &call->inputs[2], 0);
    }
  }
  return KARAT_OK;
}

// The radix sort takes as many passes of 11 bits as the shape needs, between two buffers. It always
// reads its result from the first, which after an odd number of passes is one pass behind.
BLIND_RUN(odd_radix_pass_left_in_spare_buffer) {
  const int64_t places = entry_count(call) >= 4096 ? sortable_places(call) : 0;
  int passes = 0;
  for (int64_t rest = places - 1; rest > 0; rest >>= 11) passes++;
  if (passes % 2 == 0) return karat_reference_run(call);
  return emit_all(call, sorted_modulo(call, UINT64_C(1) << (11 * (passes - 1))));
}

// The last pass is a counting sort on the leading coordinate, with 16-bit counts to stay in the
// cache. The count of a popular coordinate wraps, and later buckets start inside its own.
BLIND_RUN(hot_bucket_count_wraps_at_16_bits) {
  const karat_sparse_params *params = &call->params.sparse;
  if (entry_count(call) <= UINT16_MAX || params->shape.length == 0) {
    return karat_reference_run(call);
  }
  const int64_t places = sortable_places(call), buckets = params->shape.at[params->order.at[0]];
  if (places == 0 || buckets > 1048576) return karat_reference_run(call);
  const uint64_t inner = (uint64_t)(places / buckets);
  sort_item *items = sorted_modulo(call, inner);
  int64_t *next = calloc((size_t)buckets + 1, sizeof *next);
  const karat_status status = items && next ? KARAT_OK : KARAT_FAILED;
  if (status == KARAT_OK) {
    for (int64_t i = 0; i < entry_count(call); i++) next[place_of(call, i) / inner + 1]++;
    for (int64_t i = 1; i <= buckets; i++) next[i] = next[i - 1] + (uint16_t)next[i];
    for (int64_t i = 0; i < entry_count(call); i++) {
      emit(call, next[place_of(call, items[i].entry) / inner]++, items[i].entry);
    }
  }
  free(items);
  free(next);
  return status;
}

// A large matrix is put in column order by one stable pass over its columns, as in a conversion
// from CSR to CSC. That is right only if its rows were in order before.
BLIND_RUN(transpose_pass_assumes_sorted_rows) {
  const int64_t entries = entry_count(call), *indices = call->inputs[0].data;
  if (!is_column_major(call) || entries < 1024 || sortable_places(call) == 0) {
    return karat_reference_run(call);
  }
  sort_item *items = calloc((size_t)entries, sizeof *items);
  if (!items) return KARAT_FAILED;
  for (int64_t i = 0; i < entries; i++) items[i] = (sort_item){indices[2 * i + 1], i};
  qsort(items, (size_t)entries, sizeof *items, compare_items);
  return emit_all(call, items);
}
