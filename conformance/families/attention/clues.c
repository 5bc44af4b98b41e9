// Each of the first clues is a slip that accounts for a whole result.
#include "conformance/families/attention/attention.h"
#include "conformance/families/attention/truth.h"

#define MOST_ELEMENTS (1 << 17)  // Of the keys and queries, since each clue judges a result again.

// Beside whatever the kernel does with poison and with empty queries.
static bool passes_as(const karat_failure *failure, unsigned reading) {
  return failure->status == KARAT_OK &&
         karat_passes_as(failure, karat_judge_attention,
                         reading | KARAT_EMPTY_IS_NAN | KARAT_PADDING_LEAKS);
}

static const karat_attention_params *params_of(const karat_failure *failure) {
  return &failure->call->params.attention;
}

static bool is_causal(const karat_failure *failure) {
  return params_of(failure)->causal != KARAT_CAUSAL_NONE;
}

static bool sees_next_key(const karat_failure *failure) {
  return is_causal(failure) && passes_as(failure, KARAT_NEXT_KEY);
}

static bool misses_own_key(const karat_failure *failure) {
  return is_causal(failure) && passes_as(failure, KARAT_NOT_OWN_KEY);
}

static bool aligns_to_padding(const karat_failure *failure) {
  return failure->call->op == KARAT_ATTENTION &&
         params_of(failure)->causal == KARAT_CAUSAL_BOTTOM_RIGHT &&
         karat_has_input(failure->call, 4) && passes_as(failure, KARAT_RIGHT_OF_PADDING);
}

static bool has_short_window(const karat_failure *failure) {
  return params_of(failure)->window > 0 && passes_as(failure, KARAT_SHORTER_WINDOW);
}

static bool ignores_window(const karat_failure *failure) {
  return params_of(failure)->window > 0 && passes_as(failure, KARAT_NO_WINDOW);
}

static bool ignores_causality(const karat_failure *failure) {
  return is_causal(failure) && passes_as(failure, KARAT_NOT_CAUSAL);
}

static bool ignores_scale(const karat_failure *failure) {
  return passes_as(failure, KARAT_DEFAULT_SCALE);
}

static bool ignores_softcap(const karat_failure *failure) {
  return params_of(failure)->softcap != 0 && passes_as(failure, KARAT_NO_SOFTCAP);
}

static bool ignores_sinks(const karat_failure *failure) {
  return karat_attention_of(failure->call).sinks && passes_as(failure, KARAT_NO_SINKS);
}

static bool has_narrow_scores(const karat_failure *failure) {
  if (failure->status != KARAT_OK || failure->allowances.narrowing.operand_bits ||
      karat_element_count(failure->call->inputs) + karat_element_count(&failure->call->inputs[1]) >
          MOST_ELEMENTS)
    return false;
  return karat_would_pass_with(
      failure,
      (karat_narrowing){.operand_bits = failure->call->inputs[0].dtype == KARAT_BF16 ? 8 : 11});
}

// The cases give the keys that no query sees values in the thousands.
static bool has_hidden_value(const karat_failure *failure, int64_t element) {
  const double got = karat_got_at(failure, element), expected = karat_expected_at(failure, element);
  return fabs(expected) < 8 && got > 30 && got < 16384 * MAX(fabs(params_of(failure)->v_scale), 1);
}

static bool sees_hidden_keys(const karat_failure *failure) {
  return karat_wrong_share(failure, 0.6, has_hidden_value);
}

const karat_clue karat_attention_clues[] = {
    {"ATT-3", "query i sees key i + 1", sees_next_key, 70},
    {"ATT-3", "a query does not see its own key", misses_own_key, 70},
    {"ATT-3", "the mask is aligned to the end of the padding, and not of the sequence",
     aligns_to_padding, 70},
    {"ATT-3", "the window is one key too short", has_short_window, 70},
    {"ATT-3", "the window is ignored", ignores_window, 70},
    {"ATT-3", "`causal` is ignored", ignores_causality, 70},
    {"ATT-4", "`scale` is ignored, and 1 / sqrt(D) is used", ignores_scale, 70},
    {"ATT-4", "`softcap` is ignored", ignores_softcap, 70},
    {"ATT-7", "`sinks` is ignored", ignores_sinks, 70},
    {"ATT-4",
     "the results would be legitimate with `operand_bits` of 11, or 8 for bf16;\nthat is for TF32, "
     "and for a "
     "kernel that rounds its scores or its scaled queries to their type",
     has_narrow_scores, 70},
    {NULL, "the outputs have the large values of keys that no query should see", sees_hidden_keys,
     30},
    {0},
};
