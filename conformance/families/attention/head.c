// A head's keys and values, and the sums over them.
#include <xxhash.h>

#include "conformance/families/attention/truth.h"
#include "reference/element.h"

#define CHECKPOINT 32  // Keys between two looks at the partial sums.

static int64_t padded(int64_t length) {
  return (length + KARAT_LANES - 1) / KARAT_LANES * KARAT_LANES;
}

static void read_key(const karat_attention *call, int64_t row, int64_t key, karat_head *head) {
  float size = 0, *keys = head->keys + key * head->depth,
        *values = head->values + key * head->value_depth;
  for (int64_t d = 0; d < call->depth; d++) {
    const float x = karat_load(call->k, row * call->depth + d);
    keys[d] = isfinite(x) ? x : 0;
    size += fabsf(x);
  }
  head->key_sizes[key] = size;
  float largest = 0;
  for (int64_t d = 0; d < call->value_depth; d++) {
    const float x = karat_load(call->v, row * call->value_depth + d);
    if (isfinite(x)) {
      values[d] = x;
      largest = MAX(largest, fabsf(x));
    } else {
      g_array_append_vals(head->specials, &(karat_special){key, d, isnan(x)}, 1);
    }
  }
  head->largest_value = MAX(head->largest_value, largest);
}

static void count_twins(karat_head *head) {
  guint64 *digests = g_new(guint64, head->count + 1);
  int64_t *firsts = g_new0(int64_t, head->count + 1);
  GHashTable *seen = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (int64_t key = 0; key < head->count; key++) {
    digests[key] = XXH3_64bits_withSeed(
        head->values + key * head->value_depth, (size_t)head->value_depth * sizeof(float),
        XXH3_64bits(head->keys + key * head->depth, (size_t)head->depth * sizeof(float)));
    const guint64 *first = g_hash_table_lookup(seen, &digests[key]);
    firsts[key] = first ? first - digests : key;
    if (first) head->twins[firsts[key]]++;
    if (!first) g_hash_table_add(seen, &digests[key]);
  }
  for (int64_t key = 0; key < head->count; key++) head->twins[key] = head->twins[firsts[key]];
  g_hash_table_unref(seen);
  g_free(firsts);
  g_free(digests);
}

void karat_read_head(const karat_attention *call, karat_sequence sequence, int64_t key_head,
                     karat_head *head) {
  *head = (karat_head){sequence.keys, padded(call->depth), padded(call->value_depth),
                       .specials = g_array_new(false, false, sizeof(karat_special))};
  head->keys = g_new0(float, head->count *(head->depth + head->value_depth + 2) + 1);
  head->values = head->keys + head->count * head->depth;
  head->key_sizes = head->values + head->count * head->value_depth;
  head->twins = head->key_sizes + head->count;
  for (int64_t key = 0; key < head->count; key++)
    read_key(call, karat_key_row(call, sequence.number, key_head, key), key, head);
  count_twins(head);
}

void karat_head_clear(karat_head *head) {
  g_clear_pointer(&head->keys, g_free);
  g_clear_pointer(&head->specials, g_array_unref);
}

KARAT_WITH_FMA karat_means karat_means_of(const karat_head *head, const karat_softmax *row,
                                          int64_t first_column) {
  karat_doubles sums[2] = {0}, worst[2] = {0}, squares[2] = {0}, lost[2] = {0};
  double partial[KARAT_LANES] = {0};
  for (int64_t first = row->seen.first; first < row->seen.end; first += CHECKPOINT) {
    const int64_t end = MIN(first + CHECKPOINT, row->seen.end);
    for (int64_t key = first; key < end; key++) {
      const karat_weight *each = &row->of[key];
      if (each->worst == 0) continue;
      const float *values = head->values + key * head->value_depth + first_column;
#pragma GCC unroll 2
      for (int64_t half = 0; half < 2; half++) {
        const karat_doubles x = KARAT_WIDEN(values + 4 * half), error = each->usual * x;
        sums[half] += each->weight * x;
        worst[half] += each->worst * KARAT_MAGNITUDES(x);
        squares[half] += error * error;
        lost[half] += each->lost * x;
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < KARAT_LANES; i++) partial[i] = MAX(partial[i], fabs(sums[i / 4][i % 4]));
  }
  karat_means means;
#pragma GCC unroll 8
  for (int i = 0; i < KARAT_LANES; i++) {
    const double root = sqrt(squares[i / 4][i % 4]), sum = sums[i / 4][i % 4];
    means.value[i] = sum;
    means.worst[i] = (worst[i / 4][i % 4] + row->worst_gain * fabs(sum)) / (1 - row->worst_gain);
    means.random[i] = root * (1 - row->drift_share);
    means.drift[i] = root * row->drift_share + fabs(lost[i / 4][i % 4]) +
                     row->accumulation * partial[i] + row->usual_gain * fabs(sum);
  }
  return means;
}
