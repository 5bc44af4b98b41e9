// From a query's scores to its weights, and to the error that each may have.
#include "conformance/families/attention/truth.h"
#include "reference/element.h"

#define U 0x1p-24
#define LOG_ERROR 0x1p-21
#define FARTHEST 0x1p29  // Past this, one rounding of a score can overflow its exponential.
#define DEVIATIONS 6
#define BINS 1024

// FlashAttention-4's polynomial and the tanh of NVIDIA's GPUs, which kernels use at 16 bits.
enum { NARROW_EXP_BITS = 13, NARROW_TANH_BITS = 11 };

static bool is_power_of_two(float value) { return fabsf(frexpf(value, &(int){0})) == 0.5f; }

karat_arithmetic karat_arithmetic_of(const karat_comparison *comparison,
                                     const karat_attention *call) {
  const karat_narrowing declared = comparison->narrowing;
  const karat_format *format = karat_format_of(call->q->dtype);
  const bool narrow = call->q->dtype != KARAT_F32;
  const double storage = narrow ? format->roundoff : 0, share = karat_operand_share(declared);
  const bool in_half = call->q->dtype == KARAT_F16;
  double underflow = format->smallest_normal * (comparison->flushes || !in_half ? 1 : storage);
  // Probabilities in f16 or in fp8.
  if (share >= 0x1p-10) underflow = MAX(underflow, share >= 0x1p-3 ? 0x1p-10 : 0x1p-25);
  underflow *= 2;  // Under a maximum that is a whole number in base 2, the largest may be a half.
  const double least = format->smallest_normal * (comparison->flushes && narrow ? 1 : storage);
  return (karat_arithmetic){
      karat_sum_roundoff(declared),
      narrow || share > 0 ? 3 : 1,
      storage,
      underflow,
      share,
      share + (is_power_of_two(call->k_scale) ? 0 : storage),
      2 * share + (is_power_of_two(call->v_scale) ? 0 : storage),
      karat_function_error(declared, narrow ? NARROW_EXP_BITS : KARAT_EXP_BITS),
      karat_function_error(declared, narrow ? NARROW_TANH_BITS : KARAT_TANH_BITS),
      format->smallest_normal * (comparison->flushes ? 1 : share),
      call->k_scale == 1 || call->k_scale == 0 ? 0 : least / fabsf(call->k_scale),
      call->v_scale == 1 ? 0 : least};
}

static karat_key_range keys_seen(karat_attention call, karat_query query, unsigned reading) {
  if (call.causal == KARAT_CAUSAL_NONE || reading & KARAT_NOT_CAUSAL)
    return (karat_key_range){0, query.sequence.keys};
  if (reading & KARAT_TOP_LEFT) call.causal = KARAT_CAUSAL_TOP_LEFT;
  if (reading & KARAT_BOTTOM_RIGHT) call.causal = KARAT_CAUSAL_BOTTOM_RIGHT;
  if (reading & KARAT_RIGHT_OF_PADDING) query.index += call.page_size - query.sequence.keys;
  if (reading & KARAT_NO_WINDOW) call.window = 0;
  const int64_t next = karat_position_of(&call, query) + 1,
                first = call.window == 0 || call.window > next
                            ? 0
                            : next - call.window - !!(reading & KARAT_LONGER_WINDOW) +
                                  !!(reading & KARAT_SHORTER_WINDOW),
                end = next + !!(reading & KARAT_NEXT_KEY) - !!(reading & KARAT_NOT_OWN_KEY);
  return (karat_key_range){MAX(first, 0), MIN(end, query.sequence.keys)};
}

typedef struct dot {
  double value, size, root;  // The sums of the terms and of their magnitudes, and their 2-norm.
} dot;

KARAT_WITH_FMA static dot dot_of(const float *q, const float *k, int64_t depth) {
  karat_doubles sum = {0}, size = {0}, squares = {0};
  for (int64_t d = 0; d < depth; d += KARAT_LANES) {
    const karat_doubles low = KARAT_WIDEN(q + d) * KARAT_WIDEN(k + d),
                        high = KARAT_WIDEN(q + d + 4) * KARAT_WIDEN(k + d + 4);
    sum += low + high;
    size += KARAT_MAGNITUDES(low) + KARAT_MAGNITUDES(high);
    squares += low * low + high * high;
  }
  return (dot){sum[0] + sum[1] + (sum[2] + sum[3]), size[0] + size[1] + (size[2] + size[3]),
               sqrt(squares[0] + squares[1] + (squares[2] + squares[3]))};
}

typedef struct scorer {
  const karat_attention *call;
  const karat_arithmetic *allowed;
  double scale, softcap, query_size;
  bool masks_first;
  double hiding;  // A mask of this or less hides its key.
} scorer;

static karat_weight score_of(const scorer *work, dot terms, double key_size, double mask) {
  const karat_arithmetic *allowed = work->allowed;
  const double depth = (double)work->call->depth, scale = fabs(work->scale),
               share = allowed->query_share + allowed->key_share + 6 * U,
               sum = MIN(terms.size, fabs(terms.value) + terms.root),
               // Cutting off errs the same way at each step only as far as the terms have one sign.
      coherence = terms.size > 0 ? MIN(2 * fabs(terms.value) / terms.size, 1) : 0,
               steps = depth * (0.25 + 0.5 * allowed->step_cost * coherence * coherence) + 6,
               flushed = (allowed->flushed + 0x1p-149) * (work->query_size + key_size + depth) +
                         allowed->key_floor * work->query_size;
  karat_weight each = {.score = terms.value * work->scale + (work->masks_first ? mask : 0)};
  each.usual = ((steps * allowed->roundoff + share / 2) * sum + flushed) * scale;
  each.worst =
      (((allowed->step_cost * depth + 6) * allowed->roundoff + share) * terms.size + flushed) *
      scale;
  each.worst = MIN(each.worst, DEVIATIONS * each.usual);
  if (work->softcap != 0) {
    const double capped = tanh(each.score / work->softcap),
                 slope = each.worst < work->softcap / 8 ? MIN(1.3 * (1 - capped * capped), 1) : 1,
                 own = work->softcap *
                       (fabs(capped) * (allowed->tanh_error + allowed->query_share) + 8 * U);
    each.score = work->softcap * capped;
    each.worst = each.worst * slope + own, each.usual = each.usual * slope + own / 2;
  }
  if (mask == 0 || work->masks_first) return each;
  each.score += mask;
  const double rounding = 2 * U * fabs(mask) + allowed->query_share / 2 * fabs(each.score);
  each.worst += rounding, each.usual += rounding / 2;
  return each;
}

static double read_query(const karat_attention *call, karat_query query, float *to) {
  const int64_t start = karat_query_row(call, query) * call->depth;
  double size = 0;
  for (int64_t d = 0; d < call->depth; d++) size += fabsf(to[d] = karat_load(call->q, start + d));
  return size;
}

static void worsen(karat_softmax *row, karat_row_state state) {
  row->state = MAX(row->state, state);
}

// Returns the largest score.
static double score_keys(const scorer *work, const karat_head *head, karat_query query,
                         karat_softmax *row) {
  const karat_attention *call = work->call;
  int64_t step = 0;
  const int64_t start = call->mask ? karat_mask_start(call, query, &step) : 0;
  const double reach =
      (work->allowed->roundoff >= 0x1p-11 ? 65504 : FLT_MAX) / 4 / MAX(fabs(work->scale), 1);
  double largest = -INFINITY;
  for (int64_t key = 0; key < head->count; key++) {
    const bool seen = key >= row->seen.first && key < row->seen.end;
    double mask = seen && call->mask ? karat_load(call->mask, start + key * step) : 0;
    if (mask <= work->hiding) mask = -INFINITY;
    const double sizes = work->query_size + head->key_sizes[key];
    if (!seen || (mask == -INFINITY && !(work->masks_first && work->softcap != 0))) {
      row->meets_hidden_special |= !isfinite(sizes) || (seen && sizes > 0x1p60);
      if (seen) row->of[key] = (karat_weight){.score = -INFINITY};
      continue;
    }
    const dot terms = dot_of(row->query, head->keys + key * head->depth, head->depth);
    row->of[key] = score_of(work, terms, head->key_sizes[key], mask);
    // Cutting a NaN short can make it an infinity.
    if ((isnan(sizes) && work->allowed->query_share == 0) || isnan(mask) ||
        (mask == INFINITY && isfinite(sizes))) {
      worsen(row, KARAT_UNDEFINED);
    } else if (!isfinite(sizes) || terms.size > reach) {
      worsen(row, KARAT_WILD);
    }
    largest = row->of[key].score > largest ? row->of[key].score : largest;
  }
  return largest;
}

// Keys whose weights lie within one step of the storage type may all be rounded the same way. This
// is the share of a row's output that such groups amount to, if each errs by itself. For values
// with a mean that goes by the weights, and for others by their squares.
static double coherence_of(const karat_softmax *row, double largest, double storage) {
  static _Thread_local float bins[BINS][2];
  double squares = 0, groups[2] = {0, 0};
  for (int pass = 0; pass < 2; pass++) {
    for (int64_t key = row->seen.first; key < row->seen.end; key++) {
      const karat_weight *each = &row->of[key];
      if (each->weight < U) continue;
      float *bin = bins[(int64_t)((largest - each->score) / (2 * storage)) % BINS];
      if (pass == 0) {
        bin[0] += (float)each->weight, bin[1] += (float)(each->weight * each->weight);
        squares += each->weight * each->weight;
      } else {
        for (int i = 0; i < 2; i++) groups[i] += (double)bin[i] * bin[i], bin[i] = 0;
      }
    }
  }
  return squares > 0 ? MIN(MAX(sqrt(groups[0]), sqrt(groups[1]) / squares), 1) : 1;
}

// How often a running maximum rises to a weight that counts, from either end.
static double rises_of(const karat_softmax *row) {
  double rises = 0, highest[2] = {0x1p-40, 0x1p-40};
  for (int64_t first = row->seen.first, last = row->seen.end - 1; first < row->seen.end;
       first++, last--) {
    const double weights[2] = {row->of[first].weight, row->of[last].weight};
    for (int end = 0; end < 2; end++) {
      if (weights[end] > highest[end]) highest[end] = weights[end], rises++;
    }
  }
  return rises;
}

// Turns the errors of the scores into those of the terms.
static void find_errors(const karat_arithmetic *allowed, const karat_head *head, double largest,
                        double additions, karat_softmax *row) {
  const double v = allowed->roundoff, rescales = (6 * rises_of(row) + 8) * v,
               worst_sum = allowed->step_cost * additions * v + rescales,
               rounding = allowed->storage + allowed->value_share;
  const double others = (double)(row->seen.end - row->seen.first - 1);
  row->accumulation = allowed->step_cost / 2 * additions * v + rescales;
  double excess = 0, lost = 0, mean_slack = 0, squares[2] = {0, 0};
  for (int64_t key = row->seen.first; key < row->seen.end; key++) {
    karat_weight *each = &row->of[key];
    if (each->score == -INFINITY) continue;
    const double w = each->weight,
                 own = U * (2 * (fabs(each->score) + fabs(largest)) + 4 * (largest - each->score)) +
                       2 * allowed->exp_error,
                 slack = each->worst + own, usual = each->usual + own / 2,
                 grown =
                     slack < 0.5 ? w * slack * (1 + slack) : exp(each->score - row->lse + slack),
                 drift = slack < 0.5 ? w * (usual + row->accumulation) : grown;
    // An addition is off by no more than its smaller operand.
    each->lost = w < v ? w : (w * rounding < allowed->underflow ? MIN(w, allowed->underflow) : 0);
    each->worst = grown + (w + grown) * (rounding + worst_sum) + each->lost;
    each->usual = drift + 0.6 * w * rounding + each->lost;
    // So that no square of these is subnormal, which would be slow.
    if (each->worst < 0x1p-300) *each = (karat_weight){.score = each->score};
    excess += grown, lost += each->lost, mean_slack += slack < 0.5 ? w * usual : grown;
    squares[0] += drift * drift;
    // Twins err alike, so the errors of n add up to n times one. As drift that gets half as many
    // deviations, and so counts twice.
    if (head->twins[key] > 0) {
      const double alike = 4 * MIN(head->twins[key], others) * each->usual * each->usual;
      squares[0] += alike, each->usual = sqrt(each->usual * each->usual + alike);
    }
    squares[1] += each->usual * each->usual;
  }
  const double coherence = allowed->storage > 0 ? coherence_of(row, largest, allowed->storage) : 0,
               through_lse = 2 * U * fabs(row->lse) + LOG_ERROR;
  row->drift_share = squares[1] > 0 ? MIN(sqrt(squares[0] / squares[1]), 1) : 1;
  row->worst_gain =
      excess + lost + worst_sum + allowed->storage + allowed->query_share + through_lse;
  row->usual_gain = mean_slack + lost + row->accumulation + coherence * allowed->storage +
                    allowed->value_share + through_lse;
  row->lse_error = row->worst_gain / (1 - row->worst_gain) + 4 * U * fabs(largest);
  if (!(row->worst_gain < 0.25)) worsen(row, KARAT_BLURRED);
}

void karat_weigh_keys(const karat_attention *call, const karat_arithmetic *allowed,
                      const karat_head *head, karat_query query, unsigned reading,
                      karat_softmax *row) {
  *row =
      (karat_softmax){.seen = keys_seen(*call, query, reading), .of = row->of, .query = row->query};
  const double scale = reading & KARAT_DEFAULT_SCALE ? 1 / sqrt((double)call->depth) : call->scale;
  const scorer work = {
      call,
      allowed,
      scale * call->k_scale,
      reading & KARAT_NO_SOFTCAP ? 0 : call->softcap,
      read_query(call, query, row->query),
      reading & KARAT_MASK_BEFORE_CAP,
      reading & KARAT_LOWEST_MASK_HIDES ? -karat_format_of(call->q->dtype)->largest : -INFINITY};
  double sink =
      call->sinks && !(reading & KARAT_NO_SINKS) ? karat_load(call->sinks, query.head) : -INFINITY;
  if (reading & KARAT_SCALED_SINKS) sink *= scale;
  const double highest = score_keys(&work, head, query, row), largest = MAX(highest, sink);
  if (isnan(sink) || sink == INFINITY || (highest > -INFINITY && !(fabs(largest) < FARTHEST)))
    worsen(row, KARAT_WILD);
  if (highest == -INFINITY) worsen(row, KARAT_EMPTY);
  row->lse = sink,
  row->lse_error = isfinite(sink) ? 4 * U * fabs(sink) + LOG_ERROR + allowed->exp_error : 0;
  if (row->state != KARAT_ORDINARY) return;

  double sum = exp(sink - largest), additions = 1;
  for (int64_t key = row->seen.first; key < row->seen.end; key++) {
    const double below = row->of[key].score - largest;
    sum += row->of[key].weight = below < -200 ? 0 : exp(below);
  }
  const double reciprocal = 1 / sum;
  for (int64_t key = row->seen.first; key < row->seen.end; key++)
    additions += (row->of[key].weight *= reciprocal) >= allowed->roundoff;
  row->lse = largest + log(sum);
  find_errors(allowed, head, largest, additions, row);
}
