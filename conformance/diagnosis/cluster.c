#include "conformance/diagnosis/cluster.h"

#include <string.h>
#include <xxhash.h>

#include "conformance/cases/family.h"
#include "conformance/diagnosis/map.h"

#define SAMPLES 12
#define MOST_ROWS 100000

// A validator that passes over rows misses faults of every kind.
static const char *symptom_of(const karat_specimen *failure) {
  const char *rule = failure->outcome.verdict.rule;
  const char *const of_rows[] = {"SPARSE-4", "SPARSE-5", "SPARSE-6", NULL};
  return rule && g_strv_contains(of_rows, rule) ? "SPARSE-3" : rule;
}

karat_cluster *karat_cluster_new(const karat_specimen *first) {
  karat_cluster *cluster = g_new(karat_cluster, 1);
  *cluster = (karat_cluster){.op = first->call->op,
                             .grade = first->outcome.verdict.grade,
                             .symptom = symptom_of(first),
                             .rows = g_array_new(false, false, sizeof(karat_row)),
                             .absorbed = g_ptr_array_new_with_free_func(karat_specimen_unref),
                             .samples = g_ptr_array_new_with_free_func(karat_specimen_unref)};
  return cluster;
}

void karat_cluster_free(void *pointer) {
  karat_cluster *cluster = pointer;
  g_array_unref(cluster->rows);
  g_ptr_array_unref(cluster->samples);
  g_ptr_array_unref(cluster->absorbed);
  karat_specimen_unref(cluster->smallest);
  karat_specimen_unref(cluster->pictured);
  for (int i = 0; i < KARAT_MAX_CLUES; i++) karat_specimen_unref(cluster->smallest_with[i]);
  g_free(cluster);
}

// Whether a stray access fails or crashes depends only on the placement that sees it first.
bool karat_cluster_fits(const karat_cluster *cluster, const karat_specimen *failure) {
  const karat_grade grade = failure->outcome.verdict.grade;
  return cluster->op == failure->call->op &&
         g_strcmp0(cluster->symptom, symptom_of(failure)) == 0 &&
         (cluster->grade == grade ||
          (cluster->symptom && MIN(cluster->grade, grade) >= KARAT_GRADE_FAIL));
}

static uint64_t lot_of(const karat_specimen *specimen) {
  return XXH3_64bits_withSeed(specimen->id, strlen(specimen->id), 1);
}

void karat_sample(GPtrArray *samples, guint most, karat_specimen *specimen) {
  const uint64_t lot = lot_of(specimen);
  guint place = samples->len;
  while (place > 0 && lot < lot_of(samples->pdata[place - 1])) place--;
  if (place == most || !karat_is_handy(specimen)) return;
  g_ptr_array_insert(samples, (gint)place, karat_specimen_ref(specimen));
  if (samples->len > most) g_ptr_array_remove_index(samples, most);
}

static void keep_best(karat_specimen **kept, karat_specimen *other,
                      double (*merit)(const karat_specimen *failure)) {
  if (*kept) {
    const double lead = merit(other) - merit(*kept);
    if (lead < 0 || (lead == 0 && strcmp(other->id, (*kept)->id) >= 0)) return;
  }
  karat_specimen_unref(*kept);
  *kept = karat_specimen_ref(other);
}

// A case that is small only by being empty or vast makes a poor example.
static double smallness(const karat_specimen *failure) {
  const karat_call *call = failure->call;
  const bool odd = karat_element_count(&call->inputs[0]) == 0 || karat_is_vast(call);
  return -(failure->elements + 200 * odd);
}

void karat_cluster_add(karat_cluster *cluster, karat_specimen *failure, const karat_row *row) {
  const karat_verdict *verdict = &failure->outcome.verdict;
  cluster->count++;
  cluster->by_op[failure->call->op]++;
  for (size_t i = 0; i < G_N_ELEMENTS(cluster->by_convention); i++)
    cluster->by_convention[i] += (int64_t)(verdict->matches >> i & 1);
  if (cluster->rows->len < MOST_ROWS) g_array_append_vals(cluster->rows, row, 1);
  const karat_spread spread = karat_spread_of(failure);
  karat_spread_add(&cluster->spread, &spread);
  keep_best(&cluster->smallest, failure, smallness);
  if (verdict->wrong) keep_best(&cluster->pictured, failure, karat_map_merit);
  karat_sample(cluster->samples, SAMPLES, failure);

  if (karat_is_huge(failure)) return;
  cluster->examined++;
  const karat_clue *clue;
  for (int i = 0; (clue = karat_clue_of(cluster->op, i)); i++) {
    if (!clue->shows(failure)) continue;
    cluster->clues[i]++;
    keep_best(&cluster->smallest_with[i], failure, smallness);
  }
}

void karat_cluster_absorb(karat_cluster *cluster, const karat_cluster *other) {
  cluster->count += other->count;
  g_ptr_array_add(cluster->absorbed, karat_specimen_ref(other->smallest));
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) cluster->by_op[op] += other->by_op[op];
  for (size_t i = 0; i < G_N_ELEMENTS(cluster->by_convention); i++)
    cluster->by_convention[i] += other->by_convention[i];
  g_array_append_vals(cluster->rows, other->rows->data, other->rows->len);
  karat_spread_add(&cluster->spread, &other->spread);
}

int karat_cluster_clue(const karat_cluster *cluster) {
  const karat_clue *clue;
  for (int i = 0; (clue = karat_clue_of(cluster->op, i)); i++) {
    if (cluster->clues[i] > 0 && 100 * cluster->clues[i] >= clue->percent * cluster->examined)
      return i;
  }
  return -1;
}
