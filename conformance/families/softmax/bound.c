// The bound of docs/spec/bounds.md on a softmax.
#include "conformance/families/softmax/softmax.h"
#include "conformance/judge/narrowing.h"
#include "reference/element.h"

#define U 0x1p-24
#define LOG_ERROR 0x1p-21  // Absolute, as a GPU's approximate logarithm has it near 1.
#define FARTHEST 0x1p29    // Past this, one rounding of a score can overflow its exponential.

typedef struct row {
  int64_t width;
  double *scores, *terms;  // A term is exp(score - largest).
  double largest, sum, log_sum;
  double exp_error;
  double narrow;  // The relative error of a step that is declared to be narrower than f32, or 0.
  double shared;  // The relative error that all of its outputs may have.
} row;

// How far the exponent of one term may be off.
static double slack_of(const row *of, double score) {
  return U * (2 * (fabs(score) + fabs(of->largest)) + 4 * (of->largest - score)) +
         of->narrow * (fabs(score) + of->largest - score + 1);
}

// At least exp(slack) - 1 times the term, even where that has underflowed.
static double excess_of(const row *of, int64_t i) {
  if (of->scores[i] == -INFINITY) return 0;
  const double slack = slack_of(of, of->scores[i]) + of->exp_error;
  return slack < 0.5 ? of->terms[i] * slack * (1 + slack)
                     : exp(of->scores[i] - of->largest + slack);
}

// How often a running maximum rises to a term that counts, from either end.
static double rises_of(const row *of) {
  double rises = 0, highest[2] = {U, U};
  for (int64_t i = 0; i < of->width; i++) {
    const double terms[2] = {of->terms[i], of->terms[of->width - 1 - i]};
    for (int end = 0; end < 2; end++) {
      if (terms[end] > highest[end]) highest[end] = terms[end], rises++;
    }
  }
  return rises;
}

static void analyse(const karat_comparison *comparison, row *of) {
  const double v = karat_sum_roundoff(comparison->narrowing);
  of->sum = 0;
  for (int64_t i = 0; i < of->width; i++) {
    const double below = of->scores[i] - of->largest;
    of->sum += of->terms[i] = below < -700 ? 0 : exp(below);
  }
  of->log_sum = log(of->sum);
  // An addition is off by no more than its smaller operand. Ones add up exactly in any order.
  const bool ones_are_exact = of->largest == 0 && of->sum <= 1 / v;
  double excess = 0, additions = 0;
  bool only_ones = true;
  for (int64_t i = 0; i < of->width; i++) {
    excess += excess_of(of, i);
    additions += MIN(of->terms[i], v * of->sum);
    only_ones = only_ones && (of->terms[i] == 1 || of->terms[i] == 0);
  }
  if (ones_are_exact && only_ones) additions = 0;
  // The sum may also go through its logarithm, to which the largest score is added.
  of->shared = (excess + additions) / of->sum + (6 * rises_of(of) + 32) * v + 4 * of->exp_error +
               2 * U * (fabs(of->largest) + 2 * of->log_sum) + LOG_ERROR +
               of->narrow * (2 + of->log_sum);
}

static void judge_element(karat_comparison *comparison, const row *of, int64_t start, int64_t i) {
  const double score = of->scores[i], growth = of->shared / (1 - of->shared),
               got = karat_load(comparison->got, start + i);
  const bool logs = comparison->call->params.softmax.log;
  if (score == -INFINITY) {
    karat_require_near(comparison, start + i, logs ? -INFINITY : 0, 0);
  } else if (of->shared >= 0.25 ||
             (logs && score - MAX(of->largest, 0) < (of->narrow > 0 ? -32768 : -FLT_MAX / 2))) {
    // Whatever the scores have been rounded to, the result is a number.
    if (isnan(got) || got == INFINITY) {
      karat_reject(comparison, 0, start + i, NULL);
    } else {
      comparison->unjudged++;
    }
  } else if (logs) {
    karat_require_near(comparison, start + i, score - of->largest - of->log_sum,
                       slack_of(of, score) + growth);
  } else {
    const double value = of->terms[i] / of->sum, own = excess_of(of, i) / of->sum;
    karat_require_near(comparison, start + i, value,
                       own + (value + own) * growth + (of->narrow > 0 ? 0x1p-24 : 2 * FLT_MIN));
  }
}

static void judge_row(karat_comparison *comparison, row *of, int64_t start) {
  const karat_call *call = comparison->call;
  const double scale = (float)call->params.softmax.scale,
               smallest = karat_format_of(call->inputs[0].dtype)->smallest_normal;
  bool has_nan = false;
  of->largest = -INFINITY;
  for (int64_t i = 0; i < of->width; i++) {
    of->scores[i] = karat_load(call->inputs, start + i) * scale;
    has_nan |= isnan(of->scores[i]) != 0;
    of->largest = of->scores[i] > of->largest ? of->scores[i] : of->largest;
  }
  has_nan |= isinf(of->largest) != 0;
  // Narrow steps may have the range of f16.
  const bool in_half = of->narrow > 0 && call->inputs[0].dtype == KARAT_F16;
  bool judged = !has_nan && fabs(of->largest) < (in_half ? 32768 : FARTHEST);
  if (judged) analyse(comparison, of);
  judged = judged && !(in_half && of->sum > 65000);
  if (comparison->flushes) of->shared += 2 * smallest * fabs(scale);
  for (int64_t i = 0; i < of->width; i++) {
    if (!karat_needs_judging(comparison, 0, start + i)) continue;
    if (judged) {
      judge_element(comparison, of, start, i);
    } else {
      karat_require_true(comparison, start + i, NAN, has_nan ? 0 : INFINITY);
    }
  }
}

bool karat_softmax_bound(karat_comparison *comparison) {
  const karat_list *shape = &comparison->got->shape;
  const int64_t count = karat_element_count(comparison->got),
                width = count ? shape->at[shape->length - 1] : 0;
  row each = {width, g_new0(double, width), g_new0(double, width),
              .exp_error = karat_function_error(comparison->narrowing, KARAT_EXP_BITS),
              .narrow = karat_operand_share(comparison->narrowing) / 2};
  for (int64_t start = 0; start < count && karat_goes_on(comparison); start += width) {
    if (karat_row_needs_judging(comparison, start, width)) judge_row(comparison, &each, start);
  }
  g_free(each.scores);
  g_free(each.terms);
  return true;
}
