#include "conformance/diagnosis/clues.h"

const karat_clue *karat_clue_of(karat_op op, int number) {
  g_assert(number < KARAT_MAX_CLUES);
  const karat_clue *const lists[] = {karat_general_clues, karat_family_of(op)->clues};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    for (const karat_clue *clue = lists[i]; clue && clue->reason; clue++) {
      if (number-- == 0) return clue;
    }
  }
  return NULL;
}

static karat_failure failure_of(const karat_judged_case *judged) {
  const karat_outcome *outcome = &judged->outcome;
  return (karat_failure){
      karat_rules_of(judged->call->op),
      judged->call,
      judged->status,
      outcome->result,
      &outcome->verdict,
      {.narrowing = judged->narrowing, .poison = judged->trial ? outcome->where.poison : -1}};
}

uint32_t karat_clues_of(const karat_judged_case *judged) {
  const karat_failure failure = failure_of(judged);
  uint32_t shown = 0;
  const karat_clue *clue;
  for (int i = 0; !karat_is_huge(judged) && (clue = karat_clue_of(judged->call->op, i)); i++)
    shown |= (uint32_t)clue->shows(&failure) << i;
  return shown;
}

bool karat_flushing_explains(const karat_judged_case *judged) {
  const karat_failure failure = failure_of(judged);
  return !karat_is_huge(judged) && karat_is_flushed(&failure);
}
