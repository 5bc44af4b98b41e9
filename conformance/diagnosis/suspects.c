#include "conformance/diagnosis/suspects.h"

#include <string.h>

#include "conformance/cases/family.h"

static karat_suspect *suspect_at(const GArray *suspects, guint index) {
  return &g_array_index(suspects, karat_suspect, index);
}

static bool is_inexact(const karat_suspect *suspect) {
  return suspect->cluster->grade == KARAT_GRADE_BOUNDED;
}

static bool has_wrong_values(const karat_cluster *cluster) {
  return cluster->symptom && cluster->smallest->status == KARAT_OK &&
         g_strcmp0(cluster->symptom, karat_rules_of(cluster->op)->outputs[0]) == 0;
}

// A wrong stage makes the convolution wrong, and wrong blocks make every fill so.
static karat_cluster *cause_of(const GPtrArray *clusters, const karat_cluster *cluster) {
  for (const karat_op *part = karat_parts_of(cluster->op); has_wrong_values(cluster) && *part >= 0;
       part++) {
    for (guint i = 0; i < clusters->len; i++) {
      karat_cluster *other = clusters->pdata[i];
      if (other->op == *part && other->grade == cluster->grade && has_wrong_values(other))
        return other;
    }
  }
  return NULL;
}

// A fault that makes most values wrong leaves some of them only inexact.
static karat_cluster *worse_form_of(const GPtrArray *clusters, const karat_cluster *cluster) {
  for (guint i = 0; cluster->grade == KARAT_GRADE_BOUNDED && i < clusters->len; i++) {
    karat_cluster *other = clusters->pdata[i];
    if (other->op == cluster->op && other->grade == KARAT_GRADE_FAIL &&
        g_strcmp0(other->symptom, cluster->symptom) == 0 &&
        other->by_op[other->op] >= cluster->count)
      return other;
  }
  return NULL;
}

// The worker saw these being broken, so no clue can say better.
static bool is_witnessed(const karat_cluster *cluster) {
  const char *const rules[] = {"GEN-3", "GEN-4", "GEN-9", NULL};
  return cluster->symptom && g_strv_contains(rules, cluster->symptom);
}

// For a failure whose verdict could not compare results. A port that goes on with a call that it
// should refuse may do anything.
static const char *likely_rule(const karat_cluster *cluster, const karat_specimen *failure) {
  if (cluster->symptom && !is_witnessed(cluster)) return NULL;
  bool all_refused = failure->status != KARAT_OK;
  for (guint i = 0; i < cluster->rows->len; i++)
    all_refused &= g_array_index(cluster->rows, karat_row, i).refused;
  if (all_refused) return karat_error_rule(failure->call->op, failure->status);
  return !cluster->symptom && strstr(failure->outcome.verdict.detail->str, "(Segmentation fault)")
             ? "GEN-3"
             : NULL;
}

static void name_rules(karat_suspect *suspect) {
  const karat_cluster *cluster = suspect->cluster;
  const char *clued = suspect->clue ? suspect->clue->rule : NULL;
  const char *tested = suspect->dependence ? suspect->dependence->rule : NULL;
  const bool unwritten = suspect->clue == karat_unwritten_clue;
  // From the best evidence to the weakest. Where elements are left out, those that are written are
  // right, so their own rule is not broken.
  const char *const candidates[] = {
      is_witnessed(cluster) ? cluster->symptom : NULL,
      clued && g_strcmp0(tested, "GEN-6") == 0 ? clued : tested,
      unwritten ? karat_layout_rule(cluster->op) : clued,
      suspect->likeness.same_values ? suspect->likeness.change->rule : NULL,
      cluster->symptom,
      likely_rule(cluster, suspect->example)};
  suspect->rule = unwritten && !tested ? clued : NULL;
  suspect->also = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(candidates) && !suspect->also; i++) {
    if (candidates[i] && g_strcmp0(candidates[i], suspect->rule) != 0)
      *(suspect->rule ? &suspect->also : &suspect->rule) = candidates[i];
  }
}

static karat_suspect examine(karat_cluster *cluster, karat_session *session) {
  const int clue = cluster->grade == KARAT_GRADE_BOUNDED ? -1 : karat_cluster_clue(cluster);
  karat_suspect suspect = {cluster, .clue = clue < 0 ? NULL : karat_clue_of(cluster->op, clue),
                           .example = clue < 0 ? cluster->smallest : cluster->smallest_with[clue],
                           .dependence = session ? karat_find_dependence(cluster, session) : NULL};
  // Elements that are never written depend on the poison, and that is no news.
  if (suspect.clue == karat_unwritten_clue && suspect.dependence &&
      g_strcmp0(suspect.dependence->rule, "GEN-6") == 0)
    suspect.dependence = NULL;
  name_rules(&suspect);
  return suspect;
}

static int by_count(const void *first, const void *second) {
  const karat_cluster *a = ((const karat_suspect *)first)->cluster,
                      *b = ((const karat_suspect *)second)->cluster;
  const int a_passes = a->grade == KARAT_GRADE_BOUNDED, b_passes = b->grade == KARAT_GRADE_BOUNDED;
  if (a_passes != b_passes) return a_passes - b_passes;
  if (a->count != b->count) return a->count > b->count ? -1 : 1;
  return strcmp(a->smallest->id, b->smallest->id);
}

static bool have_one_rule(const karat_suspect *a, const karat_suspect *b) {
  return g_strcmp0(a->rule, b->rule) == 0 &&
         (a->rule ? is_inexact(a) == is_inexact(b) : a->cluster->grade == b->cluster->grade);
}

static bool have_one_likeness(const karat_suspect *a, const karat_suspect *b) {
  return have_one_rule(a, b) || (a->likeness.change && a->likeness.change == b->likeness.change);
}

// The larger of two stands for both.
static void merge(GArray *suspects,
                  bool (*are_one)(const karat_suspect *a, const karat_suspect *b)) {
  g_array_sort(suspects, by_count);
  for (guint i = 0; i < suspects->len; i++) {
    for (guint j = suspects->len - 1; j > i; j--) {
      if (!are_one(suspect_at(suspects, i), suspect_at(suspects, j))) continue;
      karat_cluster_absorb(suspect_at(suspects, i)->cluster, suspect_at(suspects, j)->cluster);
      suspect_at(suspects, i)->disputed |=
          suspect_at(suspects, j)->disputed ||
          suspect_at(suspects, i)->dependence != suspect_at(suspects, j)->dependence;
      g_array_remove_index(suspects, j);
    }
  }
  g_array_sort(suspects, by_count);
}

GArray *karat_suspects_of(karat_ledger *ledger, const karat_inquiry *inquiry) {
  GArray *suspects = g_array_new(false, false, sizeof(karat_suspect));
  for (guint i = ledger->clusters->len; i-- > 0;) {
    karat_cluster *worse = worse_form_of(ledger->clusters, ledger->clusters->pdata[i]);
    if (!worse) continue;
    karat_cluster_absorb(worse, ledger->clusters->pdata[i]);
    g_ptr_array_remove_index(ledger->clusters, i);
  }
  for (guint i = 0; i < ledger->clusters->len; i++) {
    karat_cluster *cluster = ledger->clusters->pdata[i],
                  *cause = cause_of(ledger->clusters, cluster);
    if (cause) {
      karat_cluster_absorb(cause, cluster);
    } else {
      const karat_suspect suspect = examine(cluster, inquiry->session);
      g_array_append_val(suspects, suspect);
    }
  }
  merge(suspects, have_one_rule);
  for (guint i = 0; i < suspects->len && !inquiry->unmatched; i++) {
    karat_suspect *suspect = suspect_at(suspects, i);
    suspect->likeness = karat_find_likeness(suspect->cluster, ledger->passed[suspect->cluster->op],
                                            inquiry->left_out);
    name_rules(suspect);
  }
  merge(suspects, have_one_likeness);
  return suspects;
}
