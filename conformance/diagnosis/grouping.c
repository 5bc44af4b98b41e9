#include "conformance/diagnosis/grouping.h"

#include <string.h>

#include "conformance/diagnosis/conditions.h"
#include "conformance/suite/registry.h"

// On small inputs, any fault gives a convention's result now and then.
#define FAILURES_FOR_ONE_BY_CHANCE 20

static karat_cluster *cluster_at(const GPtrArray *clusters, guint index) {
  return clusters->pdata[index];
}

// Joins those that look like `kind` and show these clues, and takes them out if `taken`.
static karat_cluster *gather(GPtrArray *parts, karat_signature kind, uint32_t clues, bool taken) {
  karat_cluster *whole = karat_cluster_new(kind);
  for (guint i = parts->len; i-- > 0;) {
    const karat_cluster *part = cluster_at(parts, i);
    if (!karat_look_alike(&part->sign, &kind) || clues & ~part->sign.clues) continue;
    karat_cluster_join(whole, part);
    if (taken) g_ptr_array_remove_index(parts, i);
  }
  return whole;
}

// Where most failures depend on the placement, one that does not has another cause. Where few do,
// that is only the luck of the poison.
static void ignore_rare_dependence(GPtrArray *parts) {
  bool *common = g_new0(bool, parts->len + 1);
  for (guint i = 0; i < parts->len; i++) {
    karat_signature kind = cluster_at(parts, i)->sign;
    int64_t lead = 0;
    for (guint j = 0; cluster_at(parts, i)->sign.by_placement && j < parts->len; j++) {
      const karat_cluster *other = cluster_at(parts, j);
      kind.by_placement = other->sign.by_placement;
      if (karat_look_alike(&kind, &other->sign))
        lead += kind.by_placement ? other->count : -other->count;
    }
    common[i] = lead > 0;
  }
  for (guint i = 0; i < parts->len; i++) cluster_at(parts, i)->sign.by_placement = common[i];
  g_free(common);
}

// On tiny data, many conventions look like flushing. They count only if other failures show them.
static void settle_doubtful_conventions(GPtrArray *parts) {
  karat_convention_set shown[KARAT_MAX_OPS] = {0};
  for (guint i = 0; i < parts->len; i++)
    shown[cluster_at(parts, i)->sign.op] |= cluster_at(parts, i)->sign.conventions;
  for (guint i = 0; i < parts->len; i++) {
    karat_cluster *part = cluster_at(parts, i);
    if (!(part->sign.doubtful & shown[part->sign.op])) continue;
    part->sign.conventions = part->sign.doubtful;
    part->sign.clues = 0;
    memset(part->clues, 0, sizeof part->clues);
  }
}

// A failure that lacks the clue of the rest goes with them only if its call is like theirs. Any
// other may well be a second bug.
static karat_cluster *take_one_cause(GPtrArray *parts, const karat_port_results *results) {
  const karat_signature kind = cluster_at(parts, 0)->sign;
  karat_cluster *all = gather(parts, kind, 0, false);
  const int clue = karat_cluster_clue(all);
  karat_cluster_free(all);
  // Some clues can show only in a few failures, and then it says nothing to lack them.
  const bool usual = clue >= 0 && karat_clue_of(kind.op, clue)->percent >= 50;
  karat_cluster *cause = gather(parts, kind, usual ? 1u << clue : 0, true);
  g_autoptr(GArray) rows = g_array_copy(cause->rows);
  for (guint i = parts->len; i-- > 0;) {
    const karat_cluster *part = cluster_at(parts, i);
    if (!karat_look_alike(&part->sign, &kind) ||
        !karat_meet_conditions(results->columns, rows, results->passes, part->rows))
      continue;
    karat_cluster_join(cause, part);
    g_ptr_array_remove_index(parts, i);
  }
  return cause;
}

bool karat_has_wrong_values(const karat_cluster *cluster) {
  const karat_signature *sign = &cluster->sign;
  return sign->symptom && !sign->conventions && cluster->smallest->status == KARAT_OK &&
         g_strcmp0(sign->symptom, karat_rules_of(sign->op)->outputs[0]) == 0;
}

static bool has_symptom_of(const karat_cluster *cause, const karat_cluster *cluster) {
  return cause->sign.op == cluster->sign.op && cause->sign.grade == KARAT_GRADE_FAIL &&
         !cause->sign.conventions && g_strcmp0(cause->sign.symptom, cluster->sign.symptom) == 0;
}

// A fault that makes most values wrong leaves some of them only inexact, or as a convention would.
static bool is_milder_form(const karat_cluster *cause, const karat_cluster *cluster) {
  const int64_t own = cause->by_op[cause->sign.op];
  return has_symptom_of(cause, cluster) &&
         (cluster->sign.grade == KARAT_GRADE_BOUNDED
              ? own >= cluster->count
              : cluster->sign.conventions && own > FAILURES_FOR_ONE_BY_CHANCE * cluster->count);
}

// A wrong stage makes the convolution wrong, and wrong blocks make every fill so.
static bool has_wrong_part(const karat_cluster *cause, const karat_cluster *cluster) {
  const karat_op *part = karat_parts_of(cluster->sign.op);
  while (*part >= 0 && *part != cause->sign.op) part++;
  return *part >= 0 && cause->sign.grade == cluster->sign.grade && karat_has_wrong_values(cause) &&
         karat_has_wrong_values(cluster);
}

// Each goes to the first that is its cause.
static void absorb(GPtrArray *clusters,
                   bool (*is_cause)(const karat_cluster *cause, const karat_cluster *cluster)) {
  for (guint i = clusters->len; i-- > 0;) {
    const karat_cluster *cluster = cluster_at(clusters, i);
    for (guint j = 0; j < clusters->len; j++) {
      karat_cluster *cause = cluster_at(clusters, j);
      if (j == i || cause->sign.waivable != cluster->sign.waivable || !is_cause(cause, cluster))
        continue;
      karat_cluster_absorb(cause, cluster);
      g_ptr_array_remove_index(clusters, i);
      break;
    }
  }
}

// The most basic operation first. The order does not depend on when the failures came.
static int by_operation(const void *first, const void *second) {
  const karat_cluster *a = *(karat_cluster *const *)first, *b = *(karat_cluster *const *)second;
  if (a->sign.op != b->sign.op) return a->sign.op - b->sign.op;
  if (a->count != b->count) return a->count > b->count ? -1 : 1;
  return strcmp(a->smallest->id, b->smallest->id);
}

void karat_group_failures(karat_port_results *results) {
  g_autoptr(GPtrArray) parts = results->clusters;
  g_ptr_array_sort(parts, by_operation);
  settle_doubtful_conventions(parts);
  ignore_rare_dependence(parts);
  results->clusters = g_ptr_array_new_with_free_func(karat_cluster_free);
  while (parts->len > 0) g_ptr_array_add(results->clusters, take_one_cause(parts, results));
  g_ptr_array_sort(results->clusters, by_operation);
  absorb(results->clusters, is_milder_form);
  absorb(results->clusters, has_wrong_part);
}
