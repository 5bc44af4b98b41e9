#include "conformance/diagnosis/cluster.h"

#include <string.h>
#include <xxhash.h>

#include "conformance/diagnosis/map.h"
#include "conformance/suite/registry.h"

#define SAMPLES 12
#define MOST_ROWS 100000

// A validator that passes over rows misses faults of every kind.
static const char *symptom_of(const karat_judged_case *failure) {
  const char *rule = failure->outcome.verdict.rule;
  const char *const of_rows[] = {"SPARSE-4", "SPARSE-5", "SPARSE-6", NULL};
  return rule && g_strv_contains(of_rows, rule) ? "SPARSE-3" : rule;
}

karat_signature karat_signature_of(karat_judged_case *failure) {
  const karat_grade grade = failure->outcome.verdict.grade;
  const karat_convention_set possible = karat_conventions_of(failure),
                             doubtful = possible && karat_flushing_explains(failure) ? possible : 0,
                             conventions = possible & ~doubtful;
  return (karat_signature){
      failure->call->op,
      grade,
      symptom_of(failure),
      conventions,
      karat_exception_of(failure),
      failure->waivable,
      conventions || grade == KARAT_GRADE_BOUNDED ? 0 : karat_clues_of(failure),
      grade == KARAT_GRADE_FAIL && failure->outcome.verdict.wrong && failure->outcome.passed,
      doubtful};
}

// Whether a stray access fails or crashes depends only on the placement that sees it first.
bool karat_look_alike(const karat_signature *a, const karat_signature *b) {
  return a->op == b->op && g_strcmp0(a->symptom, b->symptom) == 0 &&
         a->conventions == b->conventions && a->exception == b->exception &&
         a->waivable == b->waivable && a->by_placement == b->by_placement &&
         (a->grade == b->grade || (a->symptom && MIN(a->grade, b->grade) >= KARAT_GRADE_FAIL));
}

karat_cluster *karat_cluster_new(karat_signature sign) {
  karat_cluster *cluster = g_new(karat_cluster, 1);
  *cluster = (karat_cluster){.sign = sign,
                             .rows = g_array_new(false, false, sizeof(karat_row)),
                             .tickets = g_array_new(false, false, sizeof(guint)),
                             .absorbed = g_ptr_array_new_with_free_func(karat_judged_case_unref),
                             .samples = g_ptr_array_new_with_free_func(karat_judged_case_unref)};
  return cluster;
}

void karat_cluster_free(void *pointer) {
  karat_cluster *cluster = pointer;
  g_array_unref(cluster->rows);
  g_array_unref(cluster->tickets);
  g_ptr_array_unref(cluster->samples);
  g_ptr_array_unref(cluster->absorbed);
  karat_judged_case_unref(cluster->smallest);
  karat_judged_case_unref(cluster->pictured);
  for (int i = 0; i < KARAT_MAX_CLUES; i++) karat_judged_case_unref(cluster->best_with[i].failure);
  g_free(cluster);
}

static uint64_t lot_of(const karat_judged_case *judged) {
  return XXH3_64bits_withSeed(judged->id, strlen(judged->id), 1);
}

void karat_sample(GPtrArray *samples, guint most, karat_judged_case *judged) {
  const uint64_t lot = lot_of(judged);
  guint place = samples->len;
  while (place > 0 && lot < lot_of(samples->pdata[place - 1])) place--;
  if (place == most || !karat_is_handy(judged)) return;
  g_ptr_array_insert(samples, (gint)place, karat_judged_case_ref(judged));
  if (samples->len > most) g_ptr_array_remove_index(samples, most);
}

static void keep_best(karat_judged_case **kept, karat_judged_case *other,
                      double (*merit)(const karat_judged_case *failure)) {
  if (*kept) {
    const double lead = merit(other) - merit(*kept);
    if (lead < 0 || (lead == 0 && strcmp(other->id, (*kept)->id) >= 0)) return;
  }
  karat_judged_case_unref(*kept);
  *kept = karat_judged_case_ref(other);
}

// A case that is small only by being empty or a long loop makes a poor example.
static double smallness(const karat_judged_case *failure) {
  const karat_call *call = failure->call;
  const bool odd = karat_element_count(&call->inputs[0]) == 0 ||
                   karat_has_long_loop(karat_family_of(call->op), call);
  return -(failure->elements + 200 * odd);
}

static void offer_for_clue(karat_cluster *cluster, int clue, karat_judged_case *failure,
                           bool plainly) {
  if (plainly < cluster->best_with[clue].plainly) return;
  if (plainly > cluster->best_with[clue].plainly)
    g_clear_pointer(&cluster->best_with[clue].failure, karat_judged_case_unref);
  cluster->best_with[clue].plainly = plainly;
  keep_best(&cluster->best_with[clue].failure, failure, smallness);
}

void karat_cluster_add(karat_cluster *cluster, karat_judged_case *failure, const karat_row *row) {
  cluster->count++;
  cluster->by_op[failure->call->op]++;
  if (cluster->rows->len < MOST_ROWS) g_array_append_vals(cluster->rows, row, 1);
  if (failure->waivable) g_array_append_val(cluster->tickets, failure->ticket);
  const karat_spread spread = karat_spread_of(failure);
  karat_spread_add(&cluster->spread, &spread);
  keep_best(&cluster->smallest, failure, smallness);
  if (failure->outcome.verdict.wrong) keep_best(&cluster->pictured, failure, karat_map_merit);
  karat_sample(cluster->samples, SAMPLES, failure);

  cluster->examined += !karat_is_huge(failure);
  const uint32_t clues = cluster->sign.clues;
  for (int i = 0; i < KARAT_MAX_CLUES; i++) {
    if (!(clues >> i & 1)) continue;
    cluster->clues[i]++;
    offer_for_clue(cluster, i, failure, i == g_bit_nth_lsf(clues, -1));
  }
}

static void count_as_own(karat_cluster *cluster, const karat_cluster *other) {
  cluster->count += other->count;
  for (karat_op op = 0; op < karat_op_count(); op++) cluster->by_op[op] += other->by_op[op];
  g_array_append_vals(cluster->rows, other->rows->data, other->rows->len);
  g_array_append_vals(cluster->tickets, other->tickets->data, other->tickets->len);
  karat_spread_add(&cluster->spread, &other->spread);
}

void karat_cluster_join(karat_cluster *cluster, const karat_cluster *other) {
  count_as_own(cluster, other);
  keep_best(&cluster->smallest, other->smallest, smallness);
  if (other->pictured) keep_best(&cluster->pictured, other->pictured, karat_map_merit);
  for (guint i = 0; i < other->samples->len; i++)
    karat_sample(cluster->samples, SAMPLES, other->samples->pdata[i]);
  cluster->examined += other->examined;
  for (int i = 0; i < KARAT_MAX_CLUES; i++) {
    cluster->clues[i] += other->clues[i];
    if (other->clues[i] > 0)
      offer_for_clue(cluster, i, other->best_with[i].failure, other->best_with[i].plainly);
  }
}

void karat_cluster_absorb(karat_cluster *cluster, const karat_cluster *other) {
  count_as_own(cluster, other);
  g_ptr_array_add(cluster->absorbed, karat_judged_case_ref(other->smallest));
}

int karat_cluster_clue(const karat_cluster *cluster) {
  const karat_clue *clue;
  for (int i = 0; (clue = karat_clue_of(cluster->sign.op, i)); i++) {
    if (cluster->clues[i] > 0 && 100 * cluster->clues[i] >= clue->percent * cluster->examined)
      return i;
  }
  return -1;
}
