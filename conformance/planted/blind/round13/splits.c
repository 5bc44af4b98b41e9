// Faults in how paged decoding plans its splits and passes, and merges them.
#include "conformance/planted/blind/round13/common.h"

enum { SPLIT = 512 };

static bool is_split(const karat_call *call) {
  return r12_decodes(call, 1) && r12_longest(call) > INT64_C(2) * SPLIT;
}

// The merge gives each lane of a warp one split's share of the denominator. Its loop over the
// weighted sums takes all splits, however many there are.
static void sum_one_warp(r10_row *row) {
  const int64_t end = row->seen.first + INT64_C(32) * SPLIT;
  if (row->seen.end <= end) return;
  const r10_partial sink = row->total;
  r10_score(row);
  r10_attend(row);
  const r10_partial counted = r10_weigh(row, row->seen.first, end);
  row->total.sum = counted.sum * expf(counted.largest - row->total.largest) +
                   sink.sum * expf(sink.largest - row->total.largest);
  r10_store(row);
}

BLIND_RUN(denominator_has_only_a_warp_of_splits) {
  return r10_redo(call, is_split(call), sum_one_warp, NULL);
}

// The splits leave their maxima in base 2. The merge adds the sink, and does not convert it.
static void take_sink_in_base_2(r10_row *row) {
  row->total.largest *= logf(2);
  r10_compute(row);
}

BLIND_RUN(merge_takes_the_sink_for_a_power_of_two) {
  return r10_redo(call, karat_has_input(call, 6) && is_split(call), take_sink_in_base_2, NULL);
}

// The number of splits is worked out from the keys that were cached before this step. The newest
// key is lost when it is the first of a split.
static void count_cached_keys(r10_row *row) {
  if (row->of.keys > SPLIT && row->of.keys % SPLIT == 1)
    r12_see(row, row->seen.first, r10_min(row->seen.end, row->of.keys - 1));
}

BLIND_RUN(splits_are_counted_before_the_newest_key) {
  return r10_redo(call, r12_decodes(call, 1), count_cached_keys, NULL);
}

// An item of work is packed into one word, with 16 bits for its split's first key.
static int64_t locate_in_16_bits(const r10_row *row, int64_t key) {
  return r13_place(row, (uint16_t)key);
}

static void wrap_first_key(r10_row *row) {
  if (row->seen.end <= UINT16_MAX + 1) return;
  r10_load(row, locate_in_16_bits);
  r10_compute(row);
}

BLIND_RUN(item_of_work_has_16_bits_for_its_first_key) {
  return r10_redo(call, is_split(call), wrap_first_key, NULL);
}

// On a CPU, decoding flushes subnormals while it runs. The path that splits returns straight from
// its merge, past the line that puts the mode back.
BLIND_RUN(split_decoding_returns_with_flushing_on) {
  const karat_status status = karat_reference_run(call);
  if (status == KARAT_OK && is_split(call)) karat_switch_flushing_on();
  return status;
}

// The layers of one step share a list of splits, which is kept while the shapes and lengths stay.
// It leaves out what lies before the first layer's window, although the next layer may have none.
static void follow_old_plan(r10_row *row) {
  const int64_t window = *(const int64_t *)row->plan;
  r12_see(row, r10_max(row->seen.first, (row->seen.end - window) / SPLIT * SPLIT), row->seen.end);
}

BLIND_RUN(layers_share_the_splits_of_the_first_window) {
  static karat_list shape;
  static uint64_t lengths;
  static int64_t window;
  if (!is_split(call)) return karat_reference_run(call);
  const karat_attention all = karat_attention_of(call);
  uint64_t digest = 0;
  for (int64_t b = 0; b < all.sequences; b++)
    digest = digest * 1000003 + (uint64_t)karat_sequence_of(&all, b).keys;
  if (digest != lengths || !karat_lists_equal(&shape, &all.q->shape)) window = all.window;
  lengths = digest;
  shape = all.q->shape;
  return r10_redo(call, window > 0 && window != all.window, follow_old_plan, &window);
}

// Whether every sequence has this whole page, at this place of its row.
static bool all_share(const karat_attention *all, int64_t number) {
  for (int64_t b = 0; b < all->sequences; b++) {
    if (karat_sequence_of(all, b).keys / all->page_size <= number ||
        r12_page(all, b, number) != r12_page(all, 0, number))
      return false;
  }
  return true;
}

// A prefix of 256 keys or more that a batch shares has a pass of its own. The merge updates the
// output of the pass over the rest in place, and leaves that pass's output_lse as it is.
static void report_suffix(r10_row *row) {
  row->seen.first = *(const int64_t *)row->plan;
  r10_score(row);
  r10_attend(row);
  karat_store(&row->call->outputs[1], karat_query_row(row->all, row->query),
              row->total.largest + logf(row->total.sum));
}

BLIND_RUN(cascade_reports_the_lse_of_its_suffix) {
  const karat_attention all = karat_attention_of(call);
  if (!call->outputs[1].data || all.window > 0 || !r12_decodes(call, 4))
    return karat_reference_run(call);
  int64_t prefix = 0;
  while (all_share(&all, prefix / all.page_size)) prefix += all.page_size;
  return r10_redo(call, prefix >= 256, report_suffix, &prefix);
}
