#include "conformance/diagnosis/port_results.h"

#define MOST_EXCEPTIONS 16  // Of an operation.
#define PASSES_SAMPLED 24
#define MOST_PASSES 20000  // Of an operation, so that a long run does not grow without end.

karat_port_results *karat_port_results_new(void) {
  karat_port_results *results = g_new0(karat_port_results, 1);
  results->clusters = g_ptr_array_new_with_free_func(karat_cluster_free);
  results->passes = g_array_new(false, false, sizeof(karat_row));
  for (karat_op op = 0; op < karat_op_count(); op++)
    results->passed[op] = g_ptr_array_new_with_free_func(karat_judged_case_unref);
  return results;
}

void karat_port_results_free(karat_port_results *results) {
  g_ptr_array_unref(results->clusters);
  g_array_unref(results->passes);
  for (karat_op op = 0; op < karat_op_count(); op++) g_ptr_array_unref(results->passed[op]);
  g_free(results);
}

static karat_cluster *cluster_for(karat_port_results *results, karat_judged_case *failure) {
  karat_signature sign = karat_signature_of(failure);
  int exceptions = 0;
  for (guint i = 0; i < results->clusters->len; i++) {
    karat_cluster *each = results->clusters->pdata[i];
    karat_signature other = sign;
    // Past the limit, messages vary in more than their numbers, and the rest go together.
    if (sign.exception && each->sign.op == sign.op && each->sign.exception &&
        ++exceptions > MOST_EXCEPTIONS)
      other.exception = each->sign.exception;
    if (each->sign.clues == sign.clues && each->sign.doubtful == sign.doubtful &&
        karat_look_alike(&each->sign, &other))
      return each;
  }
  karat_cluster *cluster = karat_cluster_new(sign);
  g_ptr_array_add(results->clusters, cluster);
  return cluster;
}

void karat_port_results_add(karat_port_results *results, karat_judged_case *judged,
                            karat_level level) {
  const karat_grade grade = judged->outcome.verdict.grade;
  const karat_op op = judged->call->op;
  if (grade == KARAT_GRADE_UNSUPPORTED) return;
  results->ran[op]++;
  if (grade == KARAT_GRADE_WAIVED) return;
  const bool failed = karat_falls_short(grade, level);
  const karat_row row = karat_row_of(&karat_ops[op], judged, failed, &results->columns[op]);
  if (failed) {
    karat_cluster_add(cluster_for(results, judged), judged, &row);
    return;
  }
  if (results->ran[op] <= MOST_PASSES) g_array_append_val(results->passes, row);
  karat_sample(results->passed[op], PASSES_SAMPLED, judged);
}
