#include "conformance/diagnosis/ledger.h"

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

static karat_cluster *cluster_for(karat_ledger *ledger, const karat_specimen *failure) {
  for (guint i = 0; i < ledger->clusters->len; i++) {
    if (karat_cluster_fits(ledger->clusters->pdata[i], failure)) return ledger->clusters->pdata[i];
  }
  karat_cluster *cluster = karat_cluster_new(failure);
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
  const karat_row row = karat_row_of(specimen, failed, &ledger->columns[op]);
  if (failed) {
    karat_cluster_add(cluster_for(ledger, specimen), specimen, &row);
    return;
  }
  if (ledger->ran[op] <= MOST_PASSES) g_array_append_val(ledger->passes, row);
  karat_sample(ledger->passed[op], PASSES_SAMPLED, specimen);
}
