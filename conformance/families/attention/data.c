// The keys, values, queries and sinks of a case.
//
// A query makes its own scores in one of two ways. It may be aimed at any key, which it then
// resembles. Or it may lean on one of three channels that every key keeps for that: a constant, a
// ramp, and a mark on all but a few keys. So the queries of one call can all differ in kind.
#include "conformance/generator/data.h"

#include <math.h>

#include "conformance/cases/formats.h"
#include "conformance/families/attention/recipe.h"
#include "reference/element.h"

#define STOCK (1 << 15)
#define CHANNEL_SIZE 16
#define SPARSITY 16
#define TOKENS 5        // Of a text whose keys repeat.
#define CALIBRATION 96  // Brings the largest of a bell near the largest of fp8.

enum { CONSTANT, RAMP, MARK, CHANNELS };

typedef struct writer {
  const karat_attention *call;
  const karat_recipe *recipe;
  karat_rng *rng;
  karat_tensor q, k, v;
  int64_t channels[CHANNELS];  // -1 if the case has no use for them.
  const karat_tensor *bells, *large;
  const karat_tensor *
      *columns;  // What each column of the values is taken from, or NULL if it is sparse.
} writer;

static void *make_stock(void *wanted) {
  const int number = GPOINTER_TO_INT(wanted);
  karat_tensor *stock = g_new(karat_tensor, 1);
  *stock = (karat_tensor){number / KARAT_PATTERN_COUNT, KARAT_LIST(STOCK),
                          .data = g_malloc(STOCK * sizeof(float))};
  karat_fill_pattern(stock, (karat_pattern)(number % KARAT_PATTERN_COUNT), &(karat_rng){1});
  return stock;
}

// Rows are cut from these at random, which is far quicker than drawing each element.
static const karat_tensor *stock_of(karat_dtype type, karat_pattern pattern) {
  static GOnce once[KARAT_DTYPE_COUNT * KARAT_PATTERN_COUNT];
  const int number = type * KARAT_PATTERN_COUNT + (int)pattern;
  return g_once(&once[number], make_stock, GINT_TO_POINTER(number));
}

static void cut_row(karat_tensor *to, int64_t row, const karat_tensor *stock, karat_rng *rng) {
  const int64_t length = to->shape.at[to->shape.length - 1];
  const size_t size = karat_dtype_size(to->dtype);
  for (int64_t done = 0; done < length; done += STOCK / 2) {
    memcpy((char *)to->data + (size_t)(row * length + done) * size,
           (char *)stock->data + (size_t)karat_rng_below(rng, STOCK / 2) * size,
           (size_t)MIN(length - done, STOCK / 2) * size);
  }
}

// For a key that no query sees. Right kernels may multiply its value by 0, so that is finite.
static void write_unseen(writer *work, int64_t row, bool poisoned) {
  const karat_tensor *nans = poisoned ? stock_of(work->k.dtype, KARAT_NAN) : NULL;
  cut_row(&work->k, row, nans ? nans : work->bells, work->rng);
  cut_row(&work->v, row, nans ? nans : work->large, work->rng);
}

// A power of two that takes a bell far from 1 in its type, and out of the range of any narrower
// one.
static float reach_of(karat_dtype type) {
  return type == KARAT_F8_E4M3 ? 0x1p6f : (type == KARAT_F16 ? 0x1p9f : 0x1p30f);
}

// What the recipe multiplies every key by, and so divides every query by.
static float size_of_keys(const writer *work) {
  const float reach = reach_of(work->k.dtype);
  if (work->recipe->scores == KARAT_SCORES_CALIBRATED) return CALIBRATION;
  if (work->recipe->scores == KARAT_SCORES_LARGE_KEYS) return reach;
  return work->recipe->scores == KARAT_SCORES_SMALL_KEYS ? 1 / MIN(reach, 0x1p20f) : 1;
}

static void scale_row(karat_tensor *tensor, int64_t row, float factor) {
  const int64_t depth = tensor->shape.at[3];
  const float largest = (float)karat_format_of(tensor->dtype)->largest;
  for (int64_t i = row * depth; factor != 1 && i < (row + 1) * depth; i++)
    karat_store(tensor, i, CLAMP(karat_load(tensor, i) * factor, -largest, largest));
}

// Most tokens are ordinary. A few are zeros, or far smaller or larger than their neighbours.
static float draw_unevenness(karat_rng *rng, float most) {
  const int64_t lot = karat_rng_below(rng, 64);
  return lot == 0 ? most : (lot < 4 ? 0 : (lot < 16 ? 1 / most : 1));
}

static void write_value(writer *work, int64_t row) {
  const int64_t depth = work->call->value_depth, start = karat_rng_below(work->rng, STOCK);
  const size_t size = karat_dtype_size(work->v.dtype);
  char *to = (char *)work->v.data + (size_t)(row * depth) * size;
  for (int64_t d = 0; d < depth; d++, to += size) {
    const int64_t place = (start + d) % STOCK;
    const karat_tensor *from = work->columns[d] ? work->columns[d] : work->bells;
    const uint32_t bits =
        work->columns[d] || place % SPARSITY == 0 ? (uint32_t)karat_bits_at(from, place) : 0;
    // Copies of a constant size are single stores.
    if (size == 4) memcpy(to, &bits, 4);
    if (size == 2) memcpy(to, &bits, 2);
    if (size == 1) memcpy(to, &bits, 1);
  }
  const karat_values kind = work->recipe->values;
  const float reach = reach_of(work->v.dtype);
  if (kind == KARAT_VALUES_LARGE) scale_row(&work->v, row, reach * (size == 1 ? 2.f : 16.f));
  if (kind == KARAT_VALUES_SMALL) scale_row(&work->v, row, 1 / reach);
  if (kind == KARAT_VALUES_UNEVEN) scale_row(&work->v, row, draw_unevenness(work->rng, 64));
  if (kind == KARAT_VALUES_KEYS)
    memcpy((char *)work->v.data + (size_t)(row * depth) * size,
           (char *)work->k.data + (size_t)(row * work->call->depth) * size,
           (size_t)MIN(depth, work->call->depth) * size);
}

static void write_seen(writer *work, int64_t row, float progress, bool marked) {
  const float kept[CHANNELS] = {CHANNEL_SIZE, CHANNEL_SIZE * progress, marked ? -CHANNEL_SIZE : 0};
  const int64_t start = row * work->call->depth;
  const karat_scores kind = work->recipe->scores;
  karat_rng token = {kind == KARAT_SCORES_TIES ? (uint64_t)karat_rng_below(work->rng, TOKENS) : 0};
  cut_row(&work->k, row, work->bells, kind == KARAT_SCORES_TIES ? &token : work->rng);
  scale_row(&work->k, row,
            kind == KARAT_SCORES_UNEVEN_KEYS ? draw_unevenness(work->rng, 8) : size_of_keys(work));
  for (int i = 0; i < CHANNELS && work->channels[i] >= 0; i++) {
    const int64_t place = start + work->channels[i];
    // As in real models, a few channels have large means.
    karat_store(&work->k, place,
                kind == KARAT_SCORES_OUTLIERS ? karat_load(&work->k, place) * 4 + 60 : kept[i]);
  }
  write_value(work, row);
}

static bool is_padded_out(const writer *work, karat_sequence sequence, int64_t key) {
  const karat_attention *call = work->call;
  if (!call->mask || work->recipe->mask != KARAT_MASK_PADDING) return false;
  int64_t step;
  const int64_t start = karat_mask_start(call, (karat_query){sequence, 0, 0}, &step);
  return karat_load(call->mask, start + key * step) < 0;
}

typedef enum pass { PADDING, UNSEEN, SEEN } pass;

// Where sequences share a page, what a later pass writes is what matters more.
static void write_sequence(writer *work, karat_sequence sequence, pass which) {
  const karat_attention *call = work->call;
  g_assert_cmpint(sequence.keys, >=, 0);  // Or its padding would begin before the tensor.
  const int64_t size = call->page_size,
                end = call->page_table ? (sequence.keys + size - 1) / size * size : size;
  karat_key_range range = {which == PADDING ? sequence.keys : 0,
                           which == PADDING ? end : sequence.keys};
  if (which == SEEN) {
    if (sequence.queries == 0 || call->heads == 0) return;
    range = (karat_key_range){
        karat_visible_keys(call, (karat_query){sequence, 0, 0}).first,
        karat_visible_keys(call, (karat_query){sequence, 0, sequence.queries - 1}).end};
  }
  const int64_t count = range.end - range.first;
  for (int64_t key = range.first; key < range.end; key++) {
    if (which == SEEN && is_padded_out(work, sequence, key)) continue;
    for (int64_t head = 0; head < call->key_heads; head++) {
      const int64_t row = karat_key_row(call, sequence.number, head, key);
      if (which == SEEN) {
        write_seen(work, row, (float)(key - range.first) / (float)count,
                   !karat_one_in(work->rng, count / 12 + 2));
      } else {
        write_unseen(work, row, which == PADDING && work->recipe->poison == KARAT_NAN_PAST_LENGTH);
      }
    }
  }
}

// Adds so much to the query's dot product with one key.
static void aim(const writer *work, karat_query query, int64_t key, float dot, float *q) {
  const karat_attention *call = work->call;
  const int64_t start = karat_key_row(call, query.sequence.number,
                                      query.head / (call->heads / call->key_heads), key) *
                        call->depth;
  float squares = 1;
  for (int pass_number = 0; pass_number < 2; pass_number++) {
    for (int64_t d = 0; d < call->depth; d++) {
      if (d == work->channels[CONSTANT] || d == work->channels[RAMP] || d == work->channels[MARK])
        continue;
      const float x = karat_load(call->k, start + d);
      if (pass_number == 0) squares += x * x;
      if (pass_number == 1) q[d] += x * (dot / squares);
    }
  }
}

// Mostly at an end of the range, or beside the edge of a tile.
static int64_t draw_key(karat_key_range seen, karat_rng *rng) {
  const int64_t key = karat_draw_column(seen.end, rng),
                any = karat_draw_between(rng, seen.first, seen.end - 1);
  return key >= seen.first ? key : (karat_one_in(rng, 2) ? seen.first : any);
}

// `unit` is the dot product that gives a score of 1.
static void aim_query(const writer *work, karat_query query, karat_scores kind, float unit,
                      float *q) {
  karat_rng *rng = work->rng;
  const karat_key_range seen = karat_visible_keys(work->call, query);
  if (kind == KARAT_SCORES_HIDDEN) {
    const int64_t next = MAX(seen.end, 0);
    const float dot = unit * (float)KARAT_DRAW(rng, 12, 30, 150);
    if (next < query.sequence.keys) aim(work, query, next, dot, q);
    if (seen.first > 0 && seen.first <= query.sequence.keys)
      aim(work, query, seen.first - 1, dot, q);
  }
  if (seen.first >= seen.end) return;
  // The score at which one key weighs as much as all the others.
  const float half = 0.7f * (float)g_bit_storage((gulong)(seen.end - seen.first)),
              needle = (float)KARAT_DRAW(rng, 25, 25, 120);
  if (kind == KARAT_SCORES_FIRST) aim(work, query, seen.first, unit * (half + 0.5f), q);
  if (kind == KARAT_SCORES_NEEDLE) aim(work, query, draw_key(seen, rng), unit * needle, q);
  if (kind == KARAT_SCORES_HALF) aim(work, query, draw_key(seen, rng), unit * half, q);
  for (int i = 0; kind == KARAT_SCORES_PAIR && i < 2; i++)
    aim(work, query, draw_key(seen, rng), unit * (half + 3), q);
}

static void lean_query(const writer *work, karat_scores kind, float unit, float *q) {
  const float distance = (float)KARAT_DRAW(work->rng, 30, 120, 120, 1100, 12000),
              rise = (float)KARAT_DRAW(work->rng, 4, 12, 40, 300);
  const float scores[CHANNELS] = {
      kind == KARAT_SCORES_FAR_ABOVE ? distance : (kind == KARAT_SCORES_FAR_BELOW ? -distance : 0),
      kind == KARAT_SCORES_RISING ? rise : (kind == KARAT_SCORES_FALLING ? -rise : 0),
      kind == KARAT_SCORES_FEW ? 60 : 0};
  for (int i = 0; i < CHANNELS && work->channels[i] >= 0 && kind != KARAT_SCORES_OUTLIERS; i++)
    q[work->channels[i]] = scores[i] * unit / CHANNEL_SIZE;
}

static void write_query(writer *work, karat_query query, float *q) {
  static const float spreads[KARAT_SCORES_COUNT] = {
      [KARAT_SCORES_MILD] = -0.75f,
      [KARAT_SCORES_SHARP] = 5,
      [KARAT_SCORES_FLAT] = -1,
      [KARAT_SCORES_FIRST] = -0.9f,
      [KARAT_SCORES_CALIBRATED] = 0.25f / CALIBRATION - 1};
  const karat_attention *call = work->call;
  karat_scores kind = work->recipe->scores;
  if (kind == KARAT_SCORES_PATCHWORK) kind = (karat_scores)karat_rng_below(work->rng, kind);
  const float scale = call->scale * call->k_scale, unit = fabsf(scale) > 0x1p-20f ? 1 / scale : 1,
              size = (1 + spreads[kind]) * unit / sqrtf((float)call->depth);
  const float *bells = stock_of(KARAT_F32, KARAT_BELL)->data;
  const int64_t start = karat_rng_below(work->rng, STOCK), row = karat_query_row(call, query);
  const float divisor = kind == KARAT_SCORES_CALIBRATED ? 1 : size_of_keys(work);
  for (int64_t d = 0; d < call->depth; d++) q[d] = bells[(start + d) % STOCK] * size / divisor;
  const float most = divisor < 1 && work->q.dtype != KARAT_F16 ? 0x1p40f : 60000;
  aim_query(work, query, kind, unit, q);
  lean_query(work, kind, unit, q);
  if ((kind == KARAT_SCORES_NAN_QUERIES && karat_one_in(work->rng, 3)) ||
      (kind == KARAT_SCORES_NAN_REQUEST && query.sequence.number == 1))
    q[karat_draw_column(call->depth, work->rng)] = NAN;
  for (int64_t d = 0; d < call->depth; d++)
    karat_store(&work->q, row * call->depth + d, isnan(q[d]) ? q[d] : CLAMP(q[d], -most, most));
}

// In one of a sequence's last keys, so that causal queries before it must still be right.
static void plant_special(writer *work, karat_sequence sequence, karat_tensor *in,
                          karat_pattern special) {
  const int64_t depth = in->shape.at[3], back = karat_rng_below(work->rng, 3);
  if (sequence.keys == 0 || depth == 0) return;
  const int64_t row =
      karat_key_row(work->call, sequence.number, 0, MAX(sequence.keys - 1 - back, 0));
  karat_set_pattern(in, row * depth + karat_draw_column(depth, work->rng), special, work->rng);
}

// In any key of one sequence and one head, so that all the others must still be right.
static void plant_early(writer *work, karat_tensor *in, karat_pattern special) {
  const karat_attention *call = work->call;
  const karat_sequence sequence = karat_sequence_of(call, call->sequences / 3);
  const int64_t depth = in->shape.at[3];
  if (sequence.keys == 0 || depth == 0) return;
  const int64_t row = karat_key_row(call, sequence.number, call->key_heads / 3,
                                    karat_rng_below(work->rng, sequence.keys));
  karat_set_pattern(in, row * depth + karat_draw_column(depth, work->rng), special, work->rng);
}

static void write_queries(writer *work, karat_sequence sequence, float *q) {
  const karat_attention *call = work->call;
  for (int64_t i = 0; call->depth > 0 && i < call->heads * sequence.queries; i++)
    write_query(work, (karat_query){sequence, i / sequence.queries, i % sequence.queries}, q);
}

static void write_sinks(const writer *work) {
  static const float odd[] = {-INFINITY, 0, 100, -100, 250, 20};
  float *sinks = work->call->sinks->data;
  for (int64_t i = 0; i < work->call->heads; i++) {
    sinks[i] = work->recipe->odd_sinks ? odd[karat_rng_below(work->rng, G_N_ELEMENTS(odd))]
                                       : (float)karat_draw_between(work->rng, -2000, 9000) / 1000;
  }
}

static void choose_columns(writer *work) {
  static const karat_pattern patterns[KARAT_VALUES_COUNT] = {
      [KARAT_VALUES_OFFSET] = KARAT_OFFSET,
      [KARAT_VALUES_THOUSANDS] = KARAT_THOUSANDS,
      [KARAT_VALUES_ONES] = KARAT_ONES,
      [KARAT_VALUES_SUBNORMAL] = KARAT_SUBNORMAL};
  for (int64_t d = 0; d < work->call->value_depth; d++) {
    const int64_t any = karat_rng_below(work->rng, KARAT_VALUES_PATCHWORK),
                  drawn = KARAT_DRAW(work->rng, KARAT_VALUES_BELL, KARAT_VALUES_BELL,
                                     KARAT_VALUES_SPARSE, any, any),
                  kind =
                      work->recipe->values == KARAT_VALUES_PATCHWORK ? drawn : work->recipe->values;
    work->columns[d] = kind == KARAT_VALUES_SPARSE ? NULL : stock_of(work->v.dtype, patterns[kind]);
  }
}

static void write_keys(writer *work) {
  const karat_attention *call = work->call;
  const int64_t *pool = call->k->shape.at;
  const karat_poison poison = work->recipe->poison;
  for (int64_t row = 0; call->page_table && row < pool[0] * pool[1] * pool[2]; row++)
    write_unseen(work, row, poison == KARAT_NAN_IN_UNUSED_PAGES || poison == KARAT_NULL_PAGE);
  for (pass which = PADDING; which <= SEEN; which++) {
    for (int64_t i = 0; i < call->sequences; i++)
      write_sequence(work, karat_sequence_of(call, i), which);
  }
}

void karat_write_heads(const karat_attention *call, const karat_recipe *recipe, karat_rng *rng) {
  writer work = {call,
                 recipe,
                 rng,
                 *call->q,
                 *call->k,
                 *call->v,
                 {-1, -1, -1},
                 stock_of(call->k->dtype, KARAT_BELL),
                 stock_of(call->k->dtype, KARAT_THOUSANDS),
                 g_new0(const karat_tensor *, call->value_depth + 1)};
  if (call->depth >= 8 && recipe->scores >= KARAT_SCORES_FEW &&
      recipe->scores <= KARAT_SCORES_OUTLIERS) {
    const int64_t first = karat_rng_below(rng, call->depth);
    for (int i = 0; i < CHANNELS; i++)
      work.channels[i] = (first + i * call->depth / CHANNELS) % call->depth;
  }
  choose_columns(&work);
  write_keys(&work);
  float *q = g_new0(float, call->depth + 1);
  for (int64_t i = 0; i < call->sequences; i++) write_queries(&work, karat_sequence_of(call, i), q);
  for (int64_t i = 0; i < call->sequences; i++) {
    const karat_sequence sequence = karat_sequence_of(call, i);
    if (recipe->scores == KARAT_SCORES_NAN_KEY) plant_special(&work, sequence, &work.k, KARAT_NAN);
    if (recipe->values != KARAT_VALUES_SPECIALS) continue;
    plant_special(&work, sequence, &work.v, KARAT_NAN);
    plant_special(&work, sequence, &work.v, KARAT_PLUS_INFINITY);
  }
  if (call->sequences > 0 && recipe->scores == KARAT_SCORES_NAN_EARLY)
    plant_early(&work, &work.k, KARAT_NAN);
  if (call->sequences > 0 && recipe->values == KARAT_VALUES_EARLY_SPECIAL)
    plant_early(&work, &work.v, karat_one_in(rng, 2) ? KARAT_NAN : KARAT_MINUS_INFINITY);
  if (call->sinks) write_sinks(&work);
  g_free(q);
  g_free(work.columns);
}
