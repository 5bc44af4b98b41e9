#include "conformance/planted/proof/rival_rules.h"

#include <math.h>

#include "conformance/judge/comparison.h"

static double uniform(karat_rng *rng) { return (double)(karat_rng_next(rng) >> 11) * 0x1p-53; }
static double either_sign(karat_rng *rng) { return 2 * uniform(rng) - 1; }

static double draw_as_ggml(const karat_draw_site *site, karat_rng *rng) {
  (void)site;
  return either_sign(rng);
}

static bool ggml_accepts(const karat_call *ran, const karat_truths *truths) {
  const karat_family family = karat_ops[ran->op].family;
  const bool sums = family == KARAT_FAMILY_PRODUCT || family == KARAT_FAMILY_ATTENTION;
  double errors = 0, squares = 0;
  for (int64_t i = 0; i < karat_element_count(ran->outputs); i++) {
    const double wanted =
        sums ? truths->values[i] : karat_round(ran->outputs[0].dtype, (float)truths->values[i]);
    errors += pow(karat_real_at(ran->outputs, i) - wanted, 2);
    squares += pow(truths->values[i], 2);
  }
  return errors <= (sums ? 5e-4 : (family == KARAT_FAMILY_SOFTMAX ? 1e-6 : 1e-7)) * squares;
}

// Against the true value in the output's type, which is the best that a reference can give.
static bool all_close(const karat_call *ran, const karat_truths *truths, double relative,
                      double absolute) {
  for (int64_t i = 0; i < karat_element_count(ran->outputs); i++) {
    const double wanted = karat_round(ran->outputs[0].dtype, (float)truths->values[i]),
                 got = karat_real_at(ran->outputs, i);
    if (got != wanted && !(fabs(got - wanted) <= absolute + relative * fabs(wanted))) return false;
  }
  return true;
}

static double draw_normal(const karat_draw_site *site, karat_rng *rng) {
  (void)site;
  const double radius = sqrt(-2 * log(1 - uniform(rng)));
  return radius * cos(2 * G_PI * uniform(rng));
}

static const double pytorch_tolerances[] = {
    [KARAT_F32] = 1.3e-6, [KARAT_F16] = 1e-3, [KARAT_BF16] = 1.6e-2};

static bool pytorch_accepts(const karat_call *ran, const karat_truths *truths) {
  return all_close(ran, truths, pytorch_tolerances[ran->outputs[0].dtype], 1e-5);
}

static double draw_positive(const karat_draw_site *site, karat_rng *rng) {
  (void)site;
  return uniform(rng);
}

// Some of its problems draw normals, and most draw from [0, 1). It gets both.
static double draw_as_kernelbench(const karat_draw_site *site, karat_rng *rng) {
  return (site->trial % 2 ? draw_normal : draw_positive)(site, rng);
}

static bool kernelbench_accepts(const karat_call *ran, const karat_truths *truths) {
  const double tolerance =
      ran->inputs[0].dtype == KARAT_F32 && ran->outputs[0].dtype == KARAT_F32 ? 1e-4 : 1e-2;
  return all_close(ran, truths, tolerance, tolerance);
}

// TOSA's six sets of data. `most` is the largest factor whose square the output holds.
static double draw_as_tosa(const karat_draw_site *site, karat_rng *rng) {
  const karat_call *call = site->product->call;
  const double most = fmin(karat_format_of(call->inputs[0].dtype)->largest,
                           0.99 * sqrt(karat_format_of(call->outputs[0].dtype)->largest)),
               depth = (double)site->product->depth, x = either_sign(rng), y = either_sign(rng),
               sign = y < 0 ? -1 : 1;
  // The two factors of one index take turns to be zero.
  const bool heads = karat_rng_next(&(karat_rng){(uint64_t)site->place}) & 1,
             live = heads == (site->input == 0);
  if (site->input == 2)
    return site->trial == 1 ? most * most / (depth + 1) * (0.75 * sign + 0.25 * x) : 0;
  switch (site->trial) {
    case 0:
      return live ? x : 0;
    case 1:
      return most / sqrt(depth + 1) * (0.75 * sign + 0.25 * x);
    case 2:
      return site->term == 0 ? 1 : x / sqrt(depth);
    case 3:
      return site->term == 0 ? 16 * sign : exp(2 * y) * x;
    case 4:
      if (site->term == site->product->depth / 2) return live ? 0.5 : -0.5;
      return live ? most / sqrt(depth) * x : 0;
    default:
      return most / sqrt(depth) * x;
  }
}

// With the bound of each output's own terms, which is the stricter of its two.
static bool tosa_accepts(const karat_call *ran, const karat_truths *truths) {
  const karat_product product = karat_product_of(ran);
  const karat_format *format = karat_format_of(ran->outputs[0].dtype);
  const double count = (double)karat_element_count(ran->outputs),
               k = ceil(ldexp((double)product.depth, -(24 - format->precision) / 2)) +
                   (product.bias >= 0);
  const bool narrow = karat_is_fp8(ran->inputs[0].dtype);
  const double most = narrow ? 2 * fmax(k, 1024 * fmin(k, 64))
                             : (ran->inputs[0].dtype == KARAT_F32 ? 6 : 2) * k,
               variance = 1.6 * (narrow ? fmax(k, 0x1p20 * fmin(k, 64)) : k);
  double sum = 0, squares = 0;
  for (int64_t i = 0; i < karat_element_count(ran->outputs); i++) {
    if (truths->magnitudes[i] * (1 + most * format->roundoff) > format->largest) continue;
    const double error = (karat_real_at(ran->outputs, i) - truths->values[i]) /
                         fmax(truths->magnitudes[i] * format->roundoff, format->smallest_normal);
    if (!(fabs(error) <= most)) return false;
    sum += error, squares += error * error;
  }
  return squares <= variance * count &&
         (truths->trial < 3 || fabs(sum) <= sqrt(10 * variance * count));
}

static bool is_attention(const karat_call *ran) {
  return karat_ops[ran->op].family == KARAT_FAMILY_ATTENTION;
}

static bool vllm_accepts(const karat_call *ran, const karat_truths *truths) {
  const karat_dtype type = ran->outputs[0].dtype;
  if (!is_attention(ran))
    return all_close(ran, truths, pytorch_tolerances[type], type == KARAT_F32 ? 1e-5 : 1e-3);
  const bool fp8 = karat_is_fp8(ran->inputs[1].dtype);
  return all_close(ran, truths, fp8 ? 0.15 : 1e-2, fp8 ? 0.15 : 1.5e-2);
}

static bool flash_attention_accepts(const karat_call *ran, const karat_truths *truths) {
  for (int64_t i = 0; i < karat_element_count(ran->outputs); i++) {
    if (!(fabs(karat_real_at(ran->outputs, i) - truths->values[i]) <=
          2 * truths->eager_error + 1e-5))
      return false;
  }
  return true;
}

const karat_rival karat_ggml_rule = {"ggml", 1, draw_as_ggml, ggml_accepts},
                  karat_pytorch_rule = {"PyTorch's `assert_close`", 1, draw_normal,
                                        pytorch_accepts},
                  karat_kernelbench_rule = {"KernelBench", 5, draw_as_kernelbench,
                                            kernelbench_accepts},
                  karat_tosa_rule = {"TOSA", 6, draw_as_tosa, tosa_accepts},
                  karat_vllm_rule = {"vLLM", 1, draw_normal, vllm_accepts},
                  karat_flash_attention_rule = {"FlashAttention", 1, draw_normal,
                                                flash_attention_accepts};
