// Faults in how a paged kernel reads its table, and gathers and widens its cache.
#include "conformance/planted/blind/round13/common.h"

static bool has_fp8_cache(const karat_call *call) { return call->inputs[1].dtype == KARAT_F8_E4M3; }

// Decoding a long sequence loads its page numbers eight at a time, with no mask. A sequence that
// nearly fills the table's last row takes the load past its end.
BLIND_RUN(page_numbers_are_loaded_eight_at_a_time) {
  const karat_attention all = karat_attention_of(call);
  if (r12_decodes(call, 1)) {
    const int64_t last = all.sequences - 1,
                  pages = karat_divide_up(karat_sequence_of(&all, last).keys, all.page_size);
    if (pages >= 32)
      karat_touch((const int32_t *)all.page_table->data + last * all.page_table->shape.at[1],
                  (size_t)r13_round_up(pages, 8) * sizeof(int32_t));
  }
  return karat_reference_run(call);
}

// A prefill whose tiles are pages loops up to and including the page of its end, which is one too
// many after a full page. The keys there are all hidden, but the values are still fetched.
static void visit_one_more_page(r10_row *row) {
  const karat_attention *all = row->all;
  const int64_t keys = row->of.keys, number = keys / all->page_size;
  if (row->of.queries < 64 || keys == 0 || keys % all->page_size != 0 ||
      number == all->page_table->shape.at[1] || row->seen.end <= keys - all->page_size)
    return;
  const int64_t page = r12_page(all, row->of.number, number);
  if (page < 0 || page >= all->v->shape.at[0]) {
    // The first bytes past the cache stand for wherever such an entry leads.
    karat_touch((const char *)all->v->data + karat_byte_count(all->v), 16);
    return;
  }
  r10_score(row);
  r10_attend(row);
  for (int64_t j = keys; j < keys + all->page_size; j++) r12_add_value(row, r13_place(row, j), 0);
  r10_store(row);
}

BLIND_RUN(prefill_visits_the_page_after_a_full_one) {
  return r10_redo(call, call->inputs[1].shape.at[1] >= 16, visit_one_more_page, NULL);
}

// The chunks of a batch gather their contexts in rounds, through equal shares of a workspace of
// 4,096 keys. A round copies from the start of a page, but a share is not rounded to whole pages.
static int64_t locate_from_page_start(const r10_row *row, int64_t key) {
  const int64_t share = *(const int64_t *)row->plan;
  if (key >= row->of.keys - row->of.queries) return r13_place(row, key);
  return r13_place(row, key - key / share * share % row->all->page_size);
}

static bool has_chunk_and_context(karat_sequence of) {
  return of.queries >= 16 && of.keys > of.queries;
}

static void gather_in_rounds(r10_row *row) {
  if (!has_chunk_and_context(row->of)) return;
  r10_load(row, locate_from_page_start);
  r10_compute(row);
}

BLIND_RUN(share_of_the_workspace_is_not_whole_pages) {
  const karat_attention all = karat_attention_of(call);
  int64_t chunks = 0;
  for (int64_t b = 0; b < all.sequences; b++)
    chunks += has_chunk_and_context(karat_sequence_of(&all, b));
  int64_t share = r10_max(all.page_size, 4096 / r10_max(1, chunks));
  return r10_redo(call, r13_is_bottom_right(call) && chunks > 1 && share % all.page_size != 0,
                  gather_in_rounds, &share);
}

// Redoes a row with each element of its keys and values passed through `widen`.
static void widen_with(r10_row *row, float (*widen)(float)) {
  if (r10_load(row, NULL)) {
    const int64_t depth = row->all->depth;
    for (int64_t j = 0; j < row->of.keys; j++) {
      for (int64_t d = 0; d < depth; d++) {
        *r10_key(row, j, d) = widen(*r10_key(row, j, d));
        row->values[j * depth + d] = widen(row->values[j * depth + d]);
      }
    }
  }
  r10_compute(row);
}

// A prefill widens fp8 by a routine for any IEEE format, to which the highest exponent means an
// infinity or a NaN. A calibrated scale puts the largest elements there.
static float widen_as_ieee(float value) {
  if (fabsf(value) < 256) return value;
  return fabsf(value) == 256 ? copysignf(INFINITY, value) : NAN;
}

static void reserve_top_exponent(r10_row *row) {
  if (row->of.queries >= 64) widen_with(row, widen_as_ieee);
}

BLIND_RUN(prefill_reserves_the_top_exponent_of_fp8) {
  return r10_redo(call, has_fp8_cache(call), reserve_top_exponent, NULL);
}

// Decoding with groups uses a matrix unit whose fp8 has no negative zero, and doubles the scales to
// make up for its bias. The code of a small negative number that was rounded to zero is its NaN.
static float widen_as_fnuz(float value) { return value == 0 && signbit(value) ? NAN : value; }

static void read_as_fnuz(r10_row *row) { widen_with(row, widen_as_fnuz); }

BLIND_RUN(negative_zero_of_fp8_is_read_as_a_nan) {
  return r10_redo(
      call,
      has_fp8_cache(call) && r12_is_16_bit(call) && r13_group(call) >= 4 && r12_decodes(call, 1),
      read_as_fnuz, NULL);
}

// Decoding loads keys in vectors of 16 bytes, and accepts any head that is a multiple of 8. In fp8,
// a head such as 72 or 120 ends with half a vector, which the loop leaves out.
static void drop_half_vector(r10_row *row) {
  if (r10_load(row, NULL)) {
    for (int64_t j = 0; j < row->of.keys; j++) {
      for (int64_t d = row->all->depth - 8; d < row->all->depth; d++) *r10_key(row, j, d) = 0;
    }
  }
  r10_compute(row);
}

BLIND_RUN(fp8_keys_lose_their_last_half_vector) {
  const int64_t depth = call->inputs[0].shape.at[2];
  return r10_redo(call,
                  has_fp8_cache(call) && depth > 32 && depth % 16 == 8 && r12_decodes(call, 1),
                  drop_half_vector, NULL);
}
