// The bound of docs/spec/bounds.md on attention.
#include "conformance/families/attention/attention.h"
#include "conformance/families/attention/truth.h"
#include "conformance/judge/whole_tensor.h"
#include "reference/element.h"

#define DEVIATIONS 6
#define MOST_SAMPLES (1 << 15)
#define PARTS 4                 // Of a large call, which are judged at once.
#define LEAST_SHARED (1 << 20)  // Outputs times keys.

typedef struct judge {
  karat_comparison *comparison;
  karat_attention call;
  karat_arithmetic allowed;
  unsigned reading;
  GArray *samples;
  int64_t spacing;       // Of the queries that are sampled.
  double largest_value;  // In all of `v`. Negative until it is needed.
  int pool_has_nan;      // Likewise.
  bool blamed;           // Some query is wrong, so the comparison's `rule` has been set.

  int64_t part, parts;

  // The query that is being judged.
  karat_query query;
  int64_t row;
  const karat_head *head;
  karat_softmax softmax;
  bool leaks;  // The reading excuses its NaNs.
} judge;

static bool has_nan(const karat_tensor *tensor, int64_t first, int64_t count) {
  for (int64_t i = first; i < first + count; i++) {
    if (isnan(karat_load(tensor, i))) return true;
  }
  return false;
}

// ATT-8. The cases poison all of the padding or none, so its first key tells.
static bool padding_has_nan(const judge *work) {
  const karat_attention *call = &work->call;
  const karat_sequence *of = &work->query.sequence;
  if (call->page_table ? of->keys % call->page_size == 0 : of->keys == call->page_size)
    return false;
  const int64_t row =
      karat_key_row(call, of->number, work->query.head / (call->heads / call->key_heads), of->keys);
  return has_nan(call->k, row * call->depth, call->depth) ||
         has_nan(call->v, row * call->value_depth, call->value_depth);
}

static bool pool_has_nan(judge *work) {
  if (work->pool_has_nan < 0)
    work->pool_has_nan =
        work->call.page_table && has_nan(work->call.v, 0, karat_element_count(work->call.v));
  return work->pool_has_nan;
}

static double largest_value(judge *work) {
  const bool known = work->largest_value >= 0;
  for (int64_t i = 0; !known && i < karat_element_count(work->call.v); i++)
    work->largest_value = fmax(work->largest_value, fabsf(karat_load(work->call.v, i)));
  return work->largest_value * fabsf(work->call.v_scale) * 1.01;
}

// What a key that does not count may do to an output, if it is not finite: kernels multiply it by
// 0. Returns 0 for nothing, 1 if the output may be non-finite, and 2 if it must be.
static int reach_of_specials(const judge *work, int64_t column, bool *must_be_nan) {
  const karat_softmax *row = &work->softmax;
  int reach = row->meets_hidden_special;
  for (guint i = 0; i < work->head->specials->len; i++) {
    const karat_special *each = &g_array_index(work->head->specials, karat_special, i);
    if (each->column != column) continue;
    const bool counts = row->state == KARAT_ORDINARY && each->key >= row->seen.first &&
                        each->key < row->seen.end && row->of[each->key].weight > 0x1p-13;
    reach = MAX(reach, 1 + counts);
    *must_be_nan |= counts && each->is_nan && work->allowed.query_share == 0;
  }
  return reach;
}

// True if that settles the element.
static bool judge_non_finite(judge *work, int64_t column) {
  karat_comparison *comparison = work->comparison;
  const int64_t index = work->row * work->call.value_depth + column;
  const double got = karat_load(comparison->got, index), reach = work->head->largest_value *
                                                                 (double)work->head->count *
                                                                 MAX(fabsf(work->call.v_scale), 1);
  if (work->leaks && isnan(got)) return true;
  bool must_be_nan = false;
  const int specials = reach_of_specials(work, column, &must_be_nan);
  if (specials == 2) {
    if (karat_needs_judging(comparison, 0, index) && (must_be_nan ? !isnan(got) : isfinite(got)))
      karat_reject(comparison, 0, index, "a value that counts is not finite");
    return true;
  }
  // A lagging maximum leaves weights of up to 2^8.
  const bool overflows = reach >= (work->allowed.roundoff >= 0x1p-11 ? 65504 : FLT_MAX * 0x1p-9) ||
                         work->head->largest_value * fabsf(work->call.v_scale) >
                             karat_format_of(work->call.q->dtype)->largest;
  if (isfinite(got) || (specials == 0 && !overflows)) return false;
  comparison->unjudged += karat_needs_judging(comparison, 0, index);
  return true;
}

static void judge_means(judge *work) {
  karat_comparison *comparison = work->comparison;
  const int64_t depth = work->call.value_depth;
  const bool in_half = work->allowed.roundoff >= 0x1p-11;
  const double step = in_half ? (comparison->flushes ? 0x1p-14 : 0x1p-24)
                              : (comparison->flushes ? FLT_MIN : 0x1p-149);
  const double scale = work->call.v_scale, size = fabs(scale),
               small = ((double)work->head->count + 2) * step * MAX(size, 1) +
                       work->allowed.flushed * size + work->allowed.value_floor;
  for (int64_t first = 0; first < depth; first += KARAT_LANES) {
    const karat_means means = karat_means_of(work->head, &work->softmax, first);
    for (int64_t i = 0; i < MIN(KARAT_LANES, depth - first); i++) {
      if (judge_non_finite(work, first + i)) continue;
      const karat_sample sample = {work->row * depth + first + i, means.value[i] * scale,
                                   (means.drift[i] + means.random[i]) * size + small,
                                   means.drift[i] * size + small};
      if (work->row % work->spacing == 0) g_array_append_val(work->samples, sample);
      const double limit = MIN(means.worst[i], 3 * means.drift[i] + DEVIATIONS * means.random[i]);
      if (karat_needs_judging(comparison, 0, sample.index))
        karat_require_near(comparison, sample.index, sample.value, limit * size + small);
    }
  }
}

// Whatever the weights are, an output lies among the values that its query sees.
static void judge_blurred(judge *work, int64_t column, int64_t index) {
  const karat_softmax *row = &work->softmax;
  double low = work->call.sinks ? 0 : INFINITY, high = -low;
  for (int64_t key = row->seen.first; key < row->seen.end; key++) {
    const double x =
        (double)work->head->values[key * work->head->value_depth + column] * work->call.v_scale;
    if (row->of[key].score != -INFINITY) low = MIN(low, x), high = MAX(high, x);
  }
  const double margin = MAX(-low, high) * (work->allowed.roundoff > 0x1p-24 ? 1 : 0.25) + 0x1p-14;
  if (karat_is_near(work->comparison, index, (low + high) / 2, (high - low) / 2 + margin)) {
    work->comparison->unjudged++;
  } else {
    karat_reject(work->comparison, 0, index, "the values that the query sees lie from %.9g to %.9g",
                 low, high);
  }
}

static bool is_excused_when_empty(judge *work, double got) {
  return (work->reading & KARAT_EMPTY_IS_NAN && isnan(got)) ||
         (work->reading & KARAT_EMPTY_IS_MEAN && fabs(got) <= largest_value(work));
}

static void judge_unusual(judge *work) {
  karat_comparison *comparison = work->comparison;
  const karat_row_state state = work->softmax.state;
  for (int64_t column = 0; column < work->call.value_depth; column++) {
    const int64_t index = work->row * work->call.value_depth + column;
    if (!karat_needs_judging(comparison, 0, index)) continue;
    const double got = karat_load(comparison->got, index);
    if (state >= KARAT_WILD) {
      karat_require_true(comparison, index, NAN, state == KARAT_WILD ? INFINITY : 0);
    } else if (judge_non_finite(work, column)) {
      continue;
    } else if (state == KARAT_BLURRED) {
      judge_blurred(work, column, index);
    } else if (got != 0 && !is_excused_when_empty(work, got)) {
      karat_reject(comparison, 0, index, "the query has no key to attend to");
    }
  }
}

static void judge_lse(judge *work) {
  karat_comparison *comparison = work->comparison;
  const karat_softmax *row = &work->softmax;
  if (comparison->output_count < 2 || !karat_needs_judging(comparison, 1, work->row)) return;
  const double got = karat_load(&comparison->got[1], work->row),
               unit = work->reading & KARAT_LSE_IN_BASE_2 ? 1 / G_LN2 : 1;
  if (row->state == KARAT_BLURRED || row->state == KARAT_WILD ||
      ((row->meets_hidden_special || work->leaks) && isnan(got)))
    return;
  if (row->state == KARAT_UNDEFINED) {
    // A kernel that takes a sum which is a NaN for an empty one still has NaNs in its output.
    if (isfinite(got)) karat_reject(comparison, 1, work->row, NULL);
  } else if (row->lse != -INFINITY) {
    comparison->output = 1;
    karat_require_near(comparison, work->row, row->lse * unit, row->lse_error * unit);
    comparison->output = 0;
  } else if (!isinf(got) && !(work->reading & KARAT_EMPTY_IS_MEAN && fabs(got) > 1000) &&
             !(work->reading & KARAT_EMPTY_IS_NAN && isnan(got)) &&
             !(work->reading & KARAT_EMPTY_LSE_IS_ZERO && got == 0)) {
    karat_reject(comparison, 1, work->row, NULL);
  }
}

// Poison and empty rows have rules of their own, which are cited if they account for every query.
static void blame(judge *work, bool has_wrong_values, bool gave_nan) {
  const char *rule = NULL;
  if (has_wrong_values && work->softmax.state == KARAT_EMPTY) rule = "ATT-10";
  if (gave_nan && work->softmax.state != KARAT_UNDEFINED &&
      (padding_has_nan(work) || pool_has_nan(work)))
    rule = padding_has_nan(work) ? "ATT-8" : "ATT-9";
  if (work->blamed && g_strcmp0(rule, work->comparison->rule) != 0) rule = NULL;
  work->comparison->rule = rule;
  work->blamed = true;
}

static void judge_query(judge *work) {
  karat_comparison *comparison = work->comparison;
  const int64_t depth = work->call.value_depth,
                before[] = {comparison->wrong[0], comparison->wrong[1]};
  work->row = karat_query_row(&work->call, work->query);
  const bool gave_nan = has_nan(comparison->got, work->row * depth, depth);
  work->leaks = work->reading & KARAT_PADDING_LEAKS && gave_nan && padding_has_nan(work);
  karat_weigh_keys(&work->call, &work->allowed, work->head, work->query, work->reading,
                   &work->softmax);
  (work->softmax.state == KARAT_ORDINARY ? judge_means : judge_unusual)(work);
  judge_lse(work);
  if (comparison->wrong[0] > before[0] || comparison->wrong[1] > before[1])
    blame(work, comparison->wrong[0] > before[0], gave_nan);
}

// Takes every `step`th of the queries that use this key head.
static void judge_key_head(judge *work, karat_sequence sequence, int64_t key_head, int64_t first,
                           int64_t step) {
  const karat_attention *call = &work->call;
  const int64_t group = call->heads / call->key_heads;
  g_auto(karat_head) head = {0};
  karat_read_head(call, sequence, key_head, &head);
  work->head = &head;
  work->softmax.of = g_new0(karat_weight, head.count + 1);
  work->softmax.query = g_new0(float, head.depth + 1);
  for (int64_t i = first; i < group * sequence.queries && karat_goes_on(work->comparison);
       i += step) {
    const int64_t member = i / sequence.queries;
    work->query =
        (karat_query){sequence,
                      work->reading & KARAT_TILED_HEADS ? member * call->key_heads + key_head
                                                        : key_head * group + member,
                      i % sequence.queries};
    judge_query(work);
  }
  g_free(work->softmax.of);
  g_free(work->softmax.query);
  work->head = NULL;
}

// The parts share the queries of a head that has many, and take the other heads in turn.
static void *judge_part(void *part) {
  judge *work = part;
  const karat_attention *call = &work->call;
  for (int64_t i = 0; call->heads > 0 && i < call->sequences * call->key_heads; i++) {
    const karat_sequence sequence = karat_sequence_of(call, i / call->key_heads);
    const bool shared = sequence.queries * (call->heads / call->key_heads) >= 16 * work->parts;
    if (sequence.queries > 0 && karat_goes_on(work->comparison) &&
        (shared || i % work->parts == work->part))
      judge_key_head(work, sequence, i % call->key_heads, shared ? work->part : 0,
                     shared ? work->parts : 1);
  }
  return NULL;
}

// A quick way to a pass. If any query is wrong, this changes nothing.
static bool passes_in_parts(const judge *whole) {
  karat_comparison own[PARTS];
  judge parts[PARTS];
  GThread *threads[PARTS];
  for (int i = 0; i < PARTS; i++) {
    own[i] = *whole->comparison;
    memset(own[i].wrong, 0, sizeof own[i].wrong),
        memset(own[i].rejected, 0, sizeof own[i].rejected);
    own[i].unjudged = 0, own[i].hasty = true, own[i].lines = g_string_new(NULL);
    parts[i] = *whole;
    parts[i].comparison = &own[i], parts[i].part = i, parts[i].parts = PARTS;
    parts[i].samples = g_array_new(false, false, sizeof(karat_sample));
    threads[i] = g_thread_new("judge", judge_part, &parts[i]);
  }
  bool passes = true;
  for (int i = 0; i < PARTS; i++) {
    g_thread_join(threads[i]);
    passes &= karat_goes_on(&own[i]);
  }
  for (int i = 0; i < PARTS; i++) {
    if (passes) {
      whole->comparison->unjudged += own[i].unjudged;
      g_array_append_vals(whole->samples, parts[i].samples->data, parts[i].samples->len);
    }
    g_array_unref(parts[i].samples);
    g_string_free(own[i].lines, true);
    karat_comparison_clear(&own[i]);
  }
  return passes;
}

void karat_judge_attention(karat_comparison *comparison, unsigned reading) {
  g_autoptr(GArray) samples = g_array_new(false, false, sizeof(karat_sample));
  judge work = {comparison,
                karat_attention_of(comparison->call),
                .reading = reading,
                .samples = samples,
                .spacing = karat_element_count(comparison->got) / MOST_SAMPLES | 1,
                .largest_value = -1,
                .pool_has_nan = -1,
                .parts = 1};
  work.allowed = karat_arithmetic_of(comparison, &work.call);
  const karat_tensor *table = work.call.page_table;
  const double terms = (double)karat_element_count(comparison->got) * (double)work.call.page_size *
                       (double)(table ? table->shape.at[1] : 1);
  if (terms < LEAST_SHARED || !passes_in_parts(&work)) judge_part(&work);
  if (comparison->wrong[0] == 0) karat_judge_together(comparison, samples);
}

bool karat_attention_bound(karat_comparison *comparison) {
  karat_judge_attention(comparison, 0);
  return true;
}
