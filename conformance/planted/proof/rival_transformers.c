// The contests on the rows of a transformer, and on attention. Those projects compare a kernel with
// the same formula in f32, which here is the reference on widened inputs.
#include <math.h>

#include "conformance/cases/case.h"
#include "conformance/judge/judge.h"
#include "conformance/planted/proof/rival_rules.h"
#include "reference/attention/sequences.h"
#include "reference/element.h"

#define FLOATS "{f32,f16,bf16}"

static const char *const row_calls[] = {
    "rms_norm " FLOATS
    " {input=8x128 weight=128,input=7x131,input=2x4099 weight=4099} epsilon=1e-6",
    "layer_norm " FLOATS
    " {input=8x128 weight=128 bias=128,input=7x131,input=2x4099 weight=4099 bias=4099} "
    "epsilon=1e-5",
    "softmax " FLOATS
    " {input=8x128,input=7x131 scale=0.08838834764831845,input=2x4099,input=4x1001 log=true}",
    "activation " FLOATS " {input=8x128,input=7x131 up=7x131} function={gelu,gelu_tanh,silu}",
    "rope " FLOATS
    " {input=2x2x8x64 cos=64x32,input=2x3x5x80 cos=4096x10,input=1x2x9x128 cos=32x64 "
    "interleaved=true}",
    NULL};

static const char *const attention_calls[] = {
    "attention " FLOATS
    " {q=1x1x40x64 k=1x1x40x64 causal=top_left,q=2x1x5x72 k=2x1x77x72 mask=2x1x5x77 softcap=30,"
    "q=2x4x3x32 k=2x2x150x32 key_lengths=2 sinks=4 causal=bottom_right window=100,"
    "q=1x2x1x64 k=1x1x1100x64} scale=0.11785113019775793",
    "paged_attention " FLOATS
    " {q=12x4x32 k=16x16x2x32 page_table=3x5,"
    "q=2x2x64 k=20x16x1x64_f8_e4m3 page_table=2x10 k_scale=0.25 v_scale=3} "
    "scale=0.17677669529663687 causal=bottom_right",
    NULL};

// Masks, tables, sinks and indices keep their values.
static void redraw(const karat_rival *rival, karat_call *planned, int trial, karat_rng *rng) {
  const int inputs = planned->op == KARAT_ROPE ? 1 : MIN(karat_ops[planned->op].input_count, 3);
  for (int input = 0; input < inputs; input++) {
    for (int64_t place = 0; place < karat_element_count(&planned->inputs[input]); place++)
      karat_store(&planned->inputs[input], place,
                  (float)rival->draw(&(karat_draw_site){.trial = trial}, rng));
  }
}

static karat_call in_f32(const karat_call *planned) {
  karat_call wide = *planned;
  for (int i = 0; i < karat_ops[wide.op].input_count; i++) {
    const karat_tensor *given = karat_input(planned, i);
    karat_tensor *input = karat_input(&wide, i);
    input->data = g_malloc((size_t)karat_element_count(given) * sizeof(float) + 1);
    if (given->dtype == KARAT_I32) {
      memcpy(input->data, given->data, karat_byte_count(given));
      continue;
    }
    input->dtype = KARAT_F32;
    for (int64_t j = 0; j < karat_element_count(given); j++)
      karat_store(input, j, karat_load(given, j));
  }
  (void)karat_expect(&wide, true);
  return wide;
}

// As PyTorch computes it in the inputs' own type, which rounds the result of each step.
static float eager_score(const karat_attention *all, karat_query query, int64_t key) {
  const karat_dtype type = all->q->dtype;
  const int64_t q = karat_query_row(all, query) * all->depth,
                k = karat_key_row(all, query.sequence.number,
                                  query.head / (all->heads / all->key_heads), key) *
                    all->depth;
  float score = 0;
  for (int64_t d = 0; d < all->depth; d++)
    score += karat_load(all->q, q + d) *
             karat_round(type, karat_load(all->k, k + d) * all->scale * all->k_scale);
  score = karat_round(type, score);
  if (all->softcap != 0)
    score = karat_round(type, all->softcap * karat_round(type, tanhf(score / all->softcap)));
  int64_t step = 0;
  const int64_t start = all->mask ? karat_mask_start(all, query, &step) : 0;
  return all->mask ? karat_round(type, score + karat_load(all->mask, start + key * step)) : score;
}

static double eager_error(const karat_attention *all, karat_query query, const double *values) {
  const karat_key_range seen = karat_visible_keys(all, query);
  float *terms = g_new0(float, query.sequence.keys + 1),
        sum = all->sinks ? expf(karat_load(all->sinks, query.head)) : 0;
  for (int64_t key = seen.first; key < seen.end; key++)
    sum += terms[key] = expf(eager_score(all, query, key));
  double most = 0;
  for (int64_t d = 0; d < all->value_depth; d++) {
    float mean = 0;
    for (int64_t key = seen.first; key < seen.end; key++) {
      const int64_t row = karat_key_row(all, query.sequence.number,
                                        query.head / (all->heads / all->key_heads), key);
      mean += karat_round(all->q->dtype, terms[key] / sum) *
              karat_load(all->v, row * all->value_depth + d);
    }
    most = fmax(most, fabs(karat_round(all->q->dtype, mean * all->v_scale) -
                           values[karat_query_row(all, query) * all->value_depth + d]));
  }
  g_free(terms);
  return most;
}

static karat_truths *truths_of(const karat_call *planned, int trial) {
  karat_call wide = in_f32(planned);
  const int64_t count = karat_element_count(wide.outputs);
  karat_truths *truths = g_new(karat_truths, 1);
  *truths = (karat_truths){trial, .values = g_new0(double, count)};
  for (int64_t i = 0; i < count; i++) truths->values[i] = karat_load(wide.outputs, i);
  karat_call_release(&wide);
  if (karat_ops[planned->op].family != KARAT_FAMILY_ATTENTION) return truths;
  const karat_attention all = karat_attention_of(planned);
  for (int64_t number = 0; number < all.sequences; number++) {
    const karat_sequence of = karat_sequence_of(&all, number);
    for (int64_t i = 0; i < all.heads * of.queries; i++)
      truths->eager_error = fmax(
          truths->eager_error,
          eager_error(&all, (karat_query){of, i / of.queries, i % of.queries}, truths->values));
  }
  return truths;
}

#define SHARED_RULES \
  &karat_ggml_rule, &karat_pytorch_rule, &karat_kernelbench_rule, &karat_vllm_rule

const karat_contest karat_row_contest = {
    "rows",
    (const karat_op[]){KARAT_RMS_NORM, KARAT_LAYER_NORM, KARAT_SOFTMAX, KARAT_ACTIVATION,
                       KARAT_ROPE, -1},
    row_calls,
    (const karat_rival *const[]){SHARED_RULES, NULL},
    redraw,
    truths_of};

const karat_contest karat_attention_contest = {
    "attention",     (const karat_op[]){KARAT_ATTENTION, KARAT_PAGED_ATTENTION, -1},
    attention_calls, (const karat_rival *const[]){SHARED_RULES, &karat_flash_attention_rule, NULL},
    redraw,          truths_of};
