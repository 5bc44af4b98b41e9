// From a call and a claimed result to a verdict (docs/spec/bounds.md).
#ifndef KARAT_CONFORMANCE_JUDGE_JUDGE_H_
#define KARAT_CONFORMANCE_JUDGE_JUDGE_H_

#include <glib.h>

#include "conformance/judge/op_rules.h"
#include "conformance/wire/messages.h"

// From best to worst, so that the worst of several is the greatest.
typedef enum karat_grade {
  KARAT_GRADE_UNSUPPORTED,
  KARAT_GRADE_EXACT,
  KARAT_GRADE_BOUNDED,
  KARAT_GRADE_FAIL,
  KARAT_GRADE_CRASH,
  KARAT_GRADE_TIMEOUT,
  KARAT_GRADE_INVALID,
  KARAT_GRADE_WAIVED,  // No judge gives it: it replaces a grade that fell short.
  KARAT_GRADE_COUNT
} karat_grade;

extern const char *const karat_grade_names[KARAT_GRADE_COUNT];

// Why a case is unsupported.
typedef enum karat_why {
  KARAT_WHY_DECLINED,
  KARAT_WHY_NO_KERNEL,
  KARAT_WHY_TOO_LARGE,  // For the time or the memory that it may take.
  KARAT_WHY_NOT_RUN,    // Its operation had timed out too often.
  KARAT_WHY_UNJUDGED,   // The bound has nothing to say on any of its elements.
  KARAT_WHY_COUNT
} karat_why;

extern const char *const karat_why_names[KARAT_WHY_COUNT];

// A bit for each: see conformance/suite/conventions.h.
__extension__ typedef unsigned __int128 karat_convention_set;
#define KARAT_MOST_CONVENTIONS 128
#define KARAT_ALL_CONVENTIONS (~(karat_convention_set)0)

// For each kind of thing that is wrong, the conventions that would each account for it. There are
// no entries unless everything has one.
typedef struct karat_excuses {
  int count;
  karat_convention_set of[16];
} karat_excuses;

typedef struct karat_verdict {
  karat_grade grade;
  karat_why why;                                  // If it is unsupported.
  const char *rule;                               // The one broken, or not met exactly; or NULL.
  const char *more_rules[KARAT_MAX_TENSORS + 1];  // Others that it breaks, up to a NULL.
  bool witnessed;       // The worker saw the rule being broken, so it may explain wrong values.
  int64_t unjudged;     // Elements on which the bound has nothing to say,
  bool nothing_judged;  // and whether that is all of them,
  bool too_wide;        // or for a formula, most of an output.
  GString *detail;      // Lines that say what differs. They may quote a port or a file.
  karat_excuses excuses;
  // For each element of the first output that has any wrong, or inexact: whether it is. Or NULL.
  bool *wrong;
  int wrong_output;
  // If only values are wrong: for each element, whether it is in any output. Otherwise NULL.
  bool *excusable;
} karat_verdict;

karat_verdict karat_verdict_new(karat_grade grade);
karat_verdict karat_verdict_unsupported(karat_why why, const char *reason);  // That may be NULL.
void karat_verdict_clear(karat_verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_verdict, karat_verdict_clear)

// Adds a line, and worsens the verdict to this grade and rule unless it is as bad already.
G_GNUC_PRINTF(4, 5)
void karat_verdict_add(karat_verdict *verdict, karat_grade grade, const char *rule,
                       const char *line, ...);

static inline bool karat_same_kind(const karat_verdict *a, const karat_verdict *b) {
  return a->grade == b->grade && g_strcmp0(a->rule, b->rule) == 0;
}

// A result of which nothing could be judged is no pass. Call this once the level is known: where it
// is `exact`, such a result falls short anyway.
void karat_verdict_settle(karat_verdict *verdict, karat_level level);

// The worst grade that a level passes, whose name it shares.
static inline karat_grade karat_grade_of(karat_level level) {
  return level == KARAT_EXACT ? KARAT_GRADE_EXACT : KARAT_GRADE_BOUNDED;
}

static inline const char *karat_level_name(karat_level level) {
  return karat_grade_names[karat_grade_of(level)];
}

static inline bool karat_falls_short(karat_grade grade, karat_level level) {
  return grade > karat_grade_of(level) && grade != KARAT_GRADE_WAIVED;
}

// Plans and screens a call and, if `compute`, allocates and writes its outputs. Returns the spec's
// status, or KARAT_FAILED if memory runs out or a formula fails; the call's `note` then says so.
karat_status karat_expect(karat_call *call, bool compute);

// What stands in there for the reference, in a user's own operations.
void karat_use_formulas(karat_status (*run)(karat_call *planned));

// Whether a result claims the outputs' types and shapes that the planned call has.
bool karat_shapes_agree(const karat_call *planned, const karat_result *result);

// Which NaN arithmetic gives depends on the machine, and goldens and exported files must not.
void karat_make_nans_canonical(karat_call *computed);

typedef struct karat_allowances {
  bool flushes;
  karat_narrowing narrowing;
  int poison;  // The byte that the outputs held beforehand, or -1.
  // For a piece of a larger call: where its outputs start in those of the whole.
  int axis;
  int64_t start;
  bool even_data;    // As in karat_case.
  bool undiagnosed;  // No convention is to be looked for.
} karat_allowances;

static inline karat_allowances karat_allowances_for(const karat_kernel *kernel, int poison) {
  return (karat_allowances){kernel->flushes_subnormals,
                            {kernel->operand_bits, kernel->accumulator_bits, kernel->function_bits},
                            .poison = poison};
}

// `call` and `status` come from karat_expect(), which need not have computed if shapes disagree.
karat_verdict karat_judge_by(const karat_op_rules *rules, const karat_call *call,
                             karat_status status, const karat_result *result,
                             karat_allowances allowances);

// A copy with data of its own.
karat_result *karat_result_copy(const karat_result *result);
void karat_result_free(karat_result *result);

#endif  // KARAT_CONFORMANCE_JUDGE_JUDGE_H_
