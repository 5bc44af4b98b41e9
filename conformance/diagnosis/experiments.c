#include "conformance/diagnosis/experiments.h"

#include <string.h>

#include "conformance/base/interrupt.h"

#define MOST_TRIED 6
#define MOST_SECONDS 10  // After that no further failure is tried.

static const karat_dependence
    other_cases = {"it passes in a new worker: the result depends on earlier calls, or on chance",
                   "GEN-8", .needs_other_cases = true},
    earlier_call = {"only after another call at the same addresses", "GEN-8",
                    .needs_earlier_call = true},
    in_earlier_call = {"it may be in the call that is made first, with other data",
                       .needs_earlier_call = true};

typedef enum factor {
  DENSE,
  APART,
  BOTH_ALIGNED,
  OUTPUT_ALIGNED,
  INPUT_ALIGNED,
  ALL_ALIGNED,
  ONE_THREAD,
  OTHER_POISON,
  WITHOUT_OPTIONAL,
  WITH_OPTIONAL,
  FACTOR_COUNT
} factor;

static const karat_dependence dependences[FACTOR_COUNT] = {
    [DENSE] = {.text = "only when a tensor has strides", .rule = "GEN-10"},
    [APART] = {.text = "only when the output lies on the input", .rule = "GEN-11"},
    [BOTH_ALIGNED] = {.text = "only when an input and the output are both misaligned",
                      .rule = "GEN-5"},
    [OUTPUT_ALIGNED] = {.text = "only when the output is misaligned", .rule = "GEN-5"},
    [INPUT_ALIGNED] = {.text = "only when an input is misaligned", .rule = "GEN-5"},
    [ALL_ALIGNED] = {.text = "only when a tensor is misaligned", .rule = "GEN-5"},
    [ONE_THREAD] = {.text = "only with more than one thread", .rule = "GEN-8"},
    [OTHER_POISON] = {.text = "the result depends on what the memory held before", .rule = "GEN-6"},
    [WITHOUT_OPTIONAL] = {.text = "only when the optional output is asked for"},
    [WITH_OPTIONAL] = {.text = "only when the optional output is not asked for"},
};

typedef struct subject {
  const karat_judged_case *failure;
  karat_session *session;
} subject;

// False too if it could not be run.
static bool passes(subject on, karat_placement placement, bool with_earlier) {
  g_auto(karat_outcome) outcome = {0};
  return karat_judged_case_run(on.failure, on.session, placement, with_earlier, &outcome) &&
         outcome.verdict.grade < MIN(on.failure->outcome.verdict.grade, KARAT_GRADE_FAIL);
}

// Between canaries, with each tensor as far from an aligned address as it was beside a guard.
static karat_placement with_offsets(const karat_judged_case *failure) {
  karat_placement placement = failure->outcome.where;
  for (int i = 0; placement.edge == KARAT_AT_END_GUARD && i < KARAT_MAX_INPUTS; i++)
    placement.input_offsets[i] = (uint8_t)(-karat_byte_count(karat_input(failure->call, i)) % 64);
  for (int i = 0; placement.edge == KARAT_AT_END_GUARD && i < KARAT_MAX_TENSORS; i++)
    placement.output_offsets[i] = (uint8_t)(-karat_byte_count(&failure->call->outputs[i]) % 64);
  placement.edge = KARAT_BETWEEN_CANARIES;
  return placement;
}

static unsigned try_alignments(subject on) {
  const karat_placement misaligned = with_offsets(on.failure);
  karat_placement inputs = misaligned, outputs = misaligned;
  memset(inputs.input_offsets, 0, sizeof inputs.input_offsets);
  memset(outputs.output_offsets, 0, sizeof outputs.output_offsets);
  karat_placement all = inputs;
  memset(all.output_offsets, 0, sizeof all.output_offsets);
  if (!passes(on, all, false) || passes(on, misaligned, false)) return 0;
  const unsigned input = passes(on, inputs, false), output = passes(on, outputs, false);
  return (input & output) << BOTH_ALIGNED | output << OUTPUT_ALIGNED | input << INPUT_ALIGNED |
         1u << ALL_ALIGNED;
}

static bool follows_poison(subject on) {
  karat_placement zeroed = on.failure->outcome.where;
  zeroed.poison = 0;
  g_auto(karat_outcome) outcome = {0};
  return on.failure->outcome.verdict.wrong &&
         karat_judged_case_run(on.failure, on.session, zeroed, false, &outcome) &&
         outcome.verdict.grade <= KARAT_GRADE_FAIL &&
         !karat_same_results(on.failure->call, &on.failure->outcome, &outcome);
}

// Which of the factors that are still open it depends on.
static unsigned try_factors(subject on, unsigned open) {
  const karat_placement failed = on.failure->outcome.where;
  const karat_kernel *kernel = on.failure->outcome.kernel;
  const karat_op_info *op = &karat_ops[kernel->op];
  karat_placement alone = failed, toggled = failed, plain = failed;
  plain.strides = 0;
  plain.in_place = false;
  alone.threads = 1;
  toggled.optional_outputs ^= true;
  const factor optional = failed.optional_outputs ? WITHOUT_OPTIONAL : WITH_OPTIONAL;
  const bool has_optional = kernel->optional_outputs && op->output_count > op->required_outputs &&
                            on.failure->outcome.verdict.wrong_output == 0;

  unsigned found = open & 1u << ALL_ALIGNED ? try_alignments(on) : 0;
  const factor simpler = failed.strides ? DENSE : APART;
  if (open & 1u << simpler && (failed.strides || failed.in_place) && passes(on, plain, false))
    found |= 1u << simpler;
  if (open & 1u << ONE_THREAD && failed.threads > 1 && passes(on, alone, false))
    found |= 1u << ONE_THREAD;
  if (open & 1u << OTHER_POISON && follows_poison(on)) found |= 1u << OTHER_POISON;
  if (open & 1u << optional && has_optional && passes(on, toggled, false)) found |= 1u << optional;
  return open & found;
}

static const karat_dependence *try_history(subject on) {
  const karat_placement failed = on.failure->outcome.where;
  karat_session_reset(on.session);
  if (!passes(on, failed, false)) return NULL;
  karat_session_reset(on.session);
  g_auto(karat_outcome) whole = {0};
  if (!karat_session_run(on.session, on.failure->trial, &whole, NULL)) return NULL;
  if (whole.verdict.grade < MIN(on.failure->outcome.verdict.grade, KARAT_GRADE_FAIL))
    return &other_cases;
  // Nothing but its values goes unjudged.
  return whole.result ? &earlier_call : &in_earlier_call;
}

bool karat_depends_on(const karat_judged_case *failure, const karat_dependence *dependence,
                      karat_session *session) {
  for (unsigned i = 0; i < FACTOR_COUNT; i++) {
    if (dependence != &dependences[i]) continue;
    return try_factors((subject){failure, session}, 1u << i | (unsigned)(i < ALL_ALIGNED)
                                                                  << ALL_ALIGNED) >>
               i &
           1;
  }
  return try_history((subject){failure, session}) == dependence;
}

const karat_dependence *karat_find_dependence(const karat_cluster *cluster,
                                              const karat_judged_case *example,
                                              karat_session *session) {
  if (karat_is_huge(example) || cluster->sign.grade == KARAT_GRADE_TIMEOUT) return NULL;
  g_autoptr(GTimer) clock = g_timer_new();
  const karat_dependence *history = try_history((subject){example, session});
  if (history) return history;

  // A stray access may be seen at one alignment and not at another, and still be made at both.
  const bool strays = g_strcmp0(cluster->sign.symptom, "GEN-3") == 0;
  unsigned open = try_factors((subject){example, session}, strays ? 1u << ONE_THREAD : ~0u);
  for (guint i = 0; open && i < MIN(cluster->samples->len, MOST_TRIED); i++) {
    if (g_timer_elapsed(clock, NULL) > MOST_SECONDS || karat_is_interrupted()) break;
    open = try_factors((subject){cluster->samples->pdata[i], session}, open);
  }
  return open ? &dependences[g_bit_nth_lsf(open, -1)] : NULL;
}
