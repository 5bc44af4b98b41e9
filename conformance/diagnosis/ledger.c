#include "conformance/diagnosis/ledger.h"

#define MOST_EXCEPTIONS 16  // Of an operation.
#define PASSES_SAMPLED 24
#define MOST_PASSES 20000  // Of an operation, so that a long run does not grow without end.

karat_ledger *karat_ledger_new(void) {
  karat_ledger *ledger = g_new0(karat_ledger, 1);
  ledger->clusters = g_ptr_array_new_with_free_func(karat_cluster_free);
  ledger->passes = g_array_new(false, false, sizeof(karat_row));
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++)
    ledger->passed[op] = g_ptr_array_new_with_free_func(karat_specimen_unref);
  return ledger;
}

void karat_ledger_free(karat_ledger *ledger) {
  g_ptr_array_unref(ledger->clusters);
  g_array_unref(ledger->passes);
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) g_ptr_array_unref(ledger->passed[op]);
  g_free(ledger);
}

static karat_cluster *cluster_for(karat_ledger *ledger, karat_specimen *failure) {
  karat_signature sign = karat_signature_of(failure);
  int exceptions = 0;
  for (guint i = 0; i < ledger->clusters->len; i++) {
    karat_cluster *each = ledger->clusters->pdata[i];
    karat_signature other = sign;
    // Past the limit, messages vary in more than their numbers, and the rest go together.
    if (sign.exception && each->sign.op == sign.op && each->sign.exception &&
        ++exceptions > MOST_EXCEPTIONS)
      other.exception = each->sign.exception;
    if (each->sign.clues == sign.clues && karat_look_alike(&each->sign, &other)) return each;
  }
  karat_cluster *cluster = karat_cluster_new(sign);
  g_ptr_array_add(ledger->clusters, cluster);
  return cluster;
}

void karat_ledger_add(karat_ledger *ledger, karat_specimen *specimen, karat_level level) {
  const karat_grade grade = specimen->outcome.verdict.grade;
  const karat_op op = specimen->call->op;
  if (grade == KARAT_GRADE_UNSUPPORTED) return;
  ledger->ran[op]++;
  if (grade == KARAT_GRADE_WAIVED) return;
  const bool failed = karat_falls_short(grade, level);
  const karat_row row = karat_row_of(&karat_ops[op], specimen, failed, &ledger->columns[op]);
  if (failed) {
    karat_cluster_add(cluster_for(ledger, specimen), specimen, &row);
    return;
  }
  if (ledger->ran[op] <= MOST_PASSES) g_array_append_val(ledger->passes, row);
  karat_sample(ledger->passed[op], PASSES_SAMPLED, specimen);
}
