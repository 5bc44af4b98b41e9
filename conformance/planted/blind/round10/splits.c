// Faults in how a paged kernel splits long sequences, and merges the parts.
#include "conformance/planted/blind/round10/rows.h"

enum { SPLIT = 512 };

// A few draft tokens take the kernel for decoding, where only the last split has a causal mask. If
// the tokens straddle the start of that split, the early ones see the later ones before it.
static void mask_last_split(r10_row *row) {
  const int64_t last = (row->of.keys - 1) / SPLIT * SPLIT;
  if (row->of.queries > 16 || row->seen.end >= last) return;
  row->seen.end = last;
  r10_compute(row);
}

BLIND_RUN(drafts_are_masked_only_in_the_last_split) {
  return r10_redo(call, call->params.attention.causal == KARAT_CAUSAL_BOTTOM_RIGHT, mask_last_split,
                  NULL);
}

// The number of splits comes from the window, but the first one starts with its page. So the splits
// may end before the newest keys.
static void count_splits_by_window(r10_row *row) {
  const int64_t size = row->all->page_size, end = row->seen.first / size * size +
                                                  karat_divide_up(row->all->window, SPLIT) * SPLIT;
  if (row->of.queries != 1 || end >= row->seen.end) return;
  row->seen.end = end;
  r10_compute(row);
}

BLIND_RUN(splits_of_the_window_start_early_and_end_early) {
  const int64_t window = call->params.attention.window;
  return r10_redo(call, window > INT64_C(2) * SPLIT && window <= INT32_MAX, count_splits_by_window,
                  NULL);
}

// Sequences take turns in one workspace, which starts clear. The merge counts length / 512 + 1
// splits, so at a multiple of 512 it takes in one that an earlier, longer sequence has left.
typedef struct workspace {
  int64_t splits;
  float *records;  // For each head and split: the maximum, the sum and the weighted sums.
} workspace;

static void merge_one_split_more(r10_row *row) {
  const workspace *space = row->plan;
  const int64_t width = row->all->value_depth;
  if (row->of.queries != 1 || row->of.keys <= SPLIT) return;
  float *record = space->records + row->query.head * space->splits * (width + 2);
  r10_score(row);
  for (int64_t j = 0; j < row->of.keys; j += SPLIT, record += width + 2) {
    const r10_partial split = r10_weigh(row, j, j + SPLIT);
    record[0] = split.largest;
    record[1] = split.sum;
    memcpy(record + 2, split.values, (size_t)width * sizeof *record);
    r10_merge(row, split);
  }
  if (row->of.keys % SPLIT != 0 || record[1] == 0) return;
  r10_merge(row, (r10_partial){record[0], record[1], record + 2});
  r10_store(row);
}

BLIND_RUN(full_last_split_is_followed_by_a_stale_one) {
  if (!r10_has_work(call)) return karat_reference_run(call);
  const karat_attention all = karat_attention_of(call);
  workspace space = {.splits = 1};
  for (int64_t b = 0; b < all.sequences; b++)
    space.splits = r10_max(space.splits, karat_sequence_of(&all, b).keys / SPLIT + 1);
  space.records = calloc((size_t)(all.heads * space.splits * (all.depth + 2)), sizeof(float));
  if (!space.records) return KARAT_FAILED;
  const karat_status status = r10_redo(call, space.splits > 1, merge_one_split_more, &space);
  free(space.records);
  return status;
}

// All splits of a decoding batch are laid end to end, and each thread takes as many. The fix-up
// joins the parts of the threads that began and ended a head, and forgets any between them.
typedef struct stream {
  int64_t share;
  int64_t sequence, before;  // The splits of all sequences before that one.
} stream;

static int64_t splits_of(const karat_attention *all, int64_t sequence) {
  return karat_divide_up(karat_sequence_of(all, sequence).keys, SPLIT);
}

static void join_outer_parts(r10_row *row) {
  stream *work = row->plan;
  for (; work->sequence < row->of.number; work->sequence++)
    work->before += splits_of(row->all, work->sequence) * row->all->key_heads;
  const int64_t splits = splits_of(row->all, row->of.number),
                start = work->before + row->key_head * splits,
                first = (start / work->share + 1) * work->share - start,
                end = (start + splits - 1) / work->share * work->share - start;
  if (first >= end) return;
  r10_score(row);
  r10_hide(row, first * SPLIT, end * SPLIT);
  r10_finish(row);
}

BLIND_RUN(fix_up_joins_only_two_threads) {
  const karat_attention all = karat_attention_of(call);
  if (!r10_has_work(call) || !r10_is_decode(&all)) return karat_reference_run(call);
  int64_t splits = 0;
  for (int64_t b = 0; b < all.sequences; b++) splits += splits_of(&all, b) * all.key_heads;
  stream work = {.share = r10_max(2, karat_divide_up(splits, karat_thread_count(call)))};
  return r10_redo(call, true, join_outer_parts, &work);
}

// The prefills of a batch go through their cached contexts together, 1,024 keys at a time. One that
// has no context then merges two empty chunks, and subtracts one -inf from the other.
static void merge_empty_chunks(r10_row *row) {
  if (row->of.queries <= 16 || row->of.keys != row->of.queries) return;
  row->total.sum = NAN;
  r10_store(row);
}

BLIND_RUN(fresh_prompt_merges_two_empty_context_chunks) {
  const karat_attention all = karat_attention_of(call);
  bool chunked = false;
  for (int64_t b = 0; b < all.sequences; b++) {
    const karat_sequence of = karat_sequence_of(&all, b);
    chunked |= of.queries > 16 && of.keys - of.queries > 1024;
  }
  return r10_redo(call, chunked && all.causal == KARAT_CAUSAL_BOTTOM_RIGHT, merge_empty_chunks,
                  NULL);
}

// A split's weighted sums are stored in f16 before they are divided, and before v_scale. Codes of
// fp8 reach 448, so even weights on a column that keeps its sign overflow.
static void store_raw_sums(r10_row *row) {
  if (row->of.queries != 1 || row->seen.end - row->seen.first <= SPLIT) return;
  bool overflows = false;
  r10_score(row);
  for (int64_t j = row->seen.first; j < row->seen.end; j += SPLIT) {
    const r10_partial split = r10_weigh(row, j, j + SPLIT);
    for (int64_t d = 0; d < row->all->value_depth; d++) {
      split.values[d] = karat_round(KARAT_F16, split.values[d]);
      overflows |= isinf(split.values[d]) != 0;
    }
    r10_merge(row, split);
  }
  if (overflows) r10_store(row);
}

BLIND_RUN(unscaled_sums_of_a_split_overflow_f16) {
  return r10_redo(call,
                  call->inputs[0].dtype == KARAT_F16 && call->inputs[1].dtype == KARAT_F8_E4M3,
                  store_raw_sums, NULL);
}
