#include "conformance/diagnosis/suspects.h"

#include <string.h>

#include "conformance/diagnosis/grouping.h"
#include "conformance/suite/conventions.h"
#include "conformance/suite/registry.h"

static const char *layout_rule(karat_op op) {
  const karat_op_rules *rules = karat_rules_of(op);
  return rules->layout ? rules->layout : rules->outputs[0];
}

static karat_suspect *suspect_at(const GArray *suspects, guint index) {
  return &g_array_index(suspects, karat_suspect, index);
}

static bool is_inexact(const karat_suspect *suspect) {
  return suspect->cluster->sign.grade == KARAT_GRADE_BOUNDED;
}

// The worker saw these being broken, so no clue can say better.
static bool is_witnessed(const karat_cluster *cluster) {
  const char *const rules[] = {"GEN-3", "GEN-4", "GEN-9", NULL};
  return cluster->sign.symptom && g_strv_contains(rules, cluster->sign.symptom);
}

// For a failure whose verdict could not compare results. A port that goes on with a call that it
// should refuse may do anything.
static const char *likely_rule(const karat_cluster *cluster, const karat_judged_case *failure) {
  if (cluster->sign.symptom && !is_witnessed(cluster)) return NULL;
  bool all_refused = failure->status != KARAT_OK;
  for (guint i = 0; i < cluster->rows->len; i++)
    all_refused &= g_array_index(cluster->rows, karat_row, i).refused;
  if (all_refused) return karat_error_rule(karat_rules_of(failure->call->op), failure->status);
  return !cluster->sign.symptom &&
                 strstr(failure->outcome.verdict.detail->str, "(Segmentation fault)")
             ? "GEN-3"
             : NULL;
}

static void name_rules(karat_suspect *suspect) {
  const karat_cluster *cluster = suspect->cluster;
  const char *before = suspect->rule;
  const char *clued = suspect->clue ? suspect->clue->rule : NULL;
  const char *tested = suspect->dependence ? suspect->dependence->rule : NULL;
  const bool unwritten = suspect->clue == karat_unwritten_clue;
  const char *borrowed = suspect->similar.same_values ? suspect->similar.change->rule : NULL;
  const karat_convention_set conventions = cluster->sign.conventions;
  // From the best evidence to the weakest. Where elements are left out, those that are written are
  // right, so their own rule is not broken.
  const char *const candidates[] = {is_witnessed(cluster) ? cluster->sign.symptom : NULL,
                                    karat_conventions_rule(conventions),
                                    clued && g_strcmp0(tested, "GEN-6") == 0 ? clued : tested,
                                    unwritten ? layout_rule(cluster->sign.op) : clued,
                                    conventions ? NULL : borrowed,
                                    cluster->sign.symptom,
                                    likely_rule(cluster, suspect->example)};
  suspect->rule = unwritten && !tested ? clued : NULL;
  suspect->also = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(candidates) && !suspect->also; i++) {
    if (candidates[i] && g_strcmp0(candidates[i], suspect->rule) != 0)
      *(suspect->rule ? &suspect->also : &suspect->rule) = candidates[i];
  }
  suspect->rule_is_borrowed = borrowed && g_strcmp0(before, suspect->rule) != 0;
}

static karat_suspect examine(karat_cluster *cluster, karat_session *session) {
  const int clue = karat_cluster_clue(cluster);
  karat_suspect suspect = {
      cluster, .clue = clue < 0 ? NULL : karat_clue_of(cluster->sign.op, clue),
      .example = clue < 0 ? cluster->smallest : cluster->best_with[clue].failure};
  if (session && !cluster->sign.conventions)
    suspect.dependence = karat_find_dependence(cluster, suspect.example, session);
  // Elements that are never written depend on the poison, and that is no news.
  if (suspect.clue == karat_unwritten_clue && suspect.dependence &&
      g_strcmp0(suspect.dependence->rule, "GEN-6") == 0)
    suspect.dependence = NULL;
  name_rules(&suspect);
  return suspect;
}

// A known convention may be harmless, and must not stand before what is not.
static int mildness_of(const karat_cluster *cluster) {
  return cluster->sign.grade == KARAT_GRADE_BOUNDED ? 2 : cluster->sign.conventions != 0;
}

static int by_count(const void *first, const void *second) {
  const karat_cluster *a = ((const karat_suspect *)first)->cluster,
                      *b = ((const karat_suspect *)second)->cluster;
  if (mildness_of(a) != mildness_of(b)) return mildness_of(a) - mildness_of(b);
  if (a->count != b->count) return a->count > b->count ? -1 : 1;
  return strcmp(a->smallest->id, b->smallest->id);
}

static bool have_one_rule(const karat_suspect *a, const karat_suspect *b) {
  const karat_signature *ours = &a->cluster->sign, *theirs = &b->cluster->sign;
  return g_strcmp0(a->rule, b->rule) == 0 && ours->conventions == theirs->conventions &&
         ours->exception == theirs->exception &&
         (a->rule ? is_inexact(a) == is_inexact(b) : ours->grade == theirs->grade);
}

static bool resemble_one_fault(const karat_suspect *a, const karat_suspect *b) {
  return have_one_rule(a, b) ||
         (a->similar.change && a->similar.change == b->similar.change &&
          !a->cluster->sign.conventions &&
          (!b->cluster->sign.conventions || (a->similar.same_values && b->similar.same_values)));
}

// The first of two stands for both.
static void merge(GArray *suspects,
                  bool (*are_one)(const karat_suspect *a, const karat_suspect *b)) {
  g_array_sort(suspects, by_count);
  for (guint i = 0; i < suspects->len; i++) {
    for (guint j = suspects->len - 1; j > i; j--) {
      if (suspect_at(suspects, i)->cluster->sign.waivable !=
              suspect_at(suspects, j)->cluster->sign.waivable ||
          !are_one(suspect_at(suspects, i), suspect_at(suspects, j)))
        continue;
      karat_cluster_absorb(suspect_at(suspects, i)->cluster, suspect_at(suspects, j)->cluster);
      suspect_at(suspects, i)->disputed |=
          suspect_at(suspects, j)->disputed ||
          suspect_at(suspects, i)->dependence != suspect_at(suspects, j)->dependence;
      g_array_remove_index(suspects, j);
    }
  }
  g_array_sort(suspects, by_count);
}

GArray *karat_suspects_of(karat_port_results *results, const karat_inquiry *inquiry) {
  GArray *suspects = g_array_new(false, false, sizeof(karat_suspect));
  karat_group_failures(results);
  for (guint i = 0; i < results->clusters->len; i++) {
    const karat_suspect suspect = examine(results->clusters->pdata[i], inquiry->session);
    g_array_append_val(suspects, suspect);
  }
  merge(suspects, have_one_rule);
  for (guint i = 0; i < suspects->len && !inquiry->unmatched; i++) {
    karat_suspect *suspect = suspect_at(suspects, i);
    suspect->similar =
        karat_find_similar_fault(suspect->cluster, suspect->example,
                                 results->passed[suspect->cluster->sign.op], inquiry->left_out);
    name_rules(suspect);
  }
  merge(suspects, resemble_one_fault);
  for (guint i = suspects->len; i-- > 0;) {
    karat_signature *sign = &suspect_at(suspects, i)->cluster->sign;
    if (sign->waivable && inquiry->waive(suspect_at(suspects, i), inquiry->context))
      g_array_remove_index(suspects, i);
    sign->waivable = NULL;
  }
  merge(suspects, resemble_one_fault);
  return suspects;
}
