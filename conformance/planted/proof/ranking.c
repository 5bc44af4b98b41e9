// How soon the order of --within catches the planted faults, beside the order of a shuffle
// (docs/command.md). Each fault is in a port of its own operations.
#include "conformance/suite/ranking.h"

#include <stdio.h>

#include "conformance/diagnosis/known_faults.h"

#define FIRST_CASES 200  // For each operation.

typedef struct hunt {
  karat_session *session;
  GHashTable *chosen;
  bool caught;
} hunt;

static bool counts(const karat_case *visited, void *unused) {
  (void)visited, (void)unused;
  return true;
}

static int by_hash(const void *first, const void *second) {
  const int a = karat_shard_of(*(char *const *)first, INT32_MAX),
            b = karat_shard_of(*(char *const *)second, INT32_MAX);
  return (a > b) - (a < b);
}

// Adds the first ids of an operation to the ranked set, and to the shuffled one.
static void choose(karat_op op, GHashTable *sets[2]) {
  g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
  const karat_choice choice = {.filters = (char *[]){filter, NULL}};
  guint count;
  g_autoptr(GArray) ranks = karat_rank_cases(&choice, counts, NULL, &count);
  g_autoptr(GPtrArray) ids = karat_ids_of(&choice);
  for (guint i = 0; i < count; i++) {
    if (g_array_index(ranks, guint, i) < FIRST_CASES)
      g_hash_table_add(sets[0], g_strdup(ids->pdata[i]));
  }
  g_ptr_array_sort(ids, by_hash);
  for (guint i = 0; i < MIN(count, FIRST_CASES); i++)
    g_hash_table_add(sets[1], g_strdup(ids->pdata[i]));
}

static bool try_to_catch(const karat_case *tested, void *context) {
  hunt *work = context;
  if (!g_hash_table_contains(work->chosen, tested->id)) return true;
  g_auto(karat_outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  karat_session_try(work->session, tested, &outcome, &error);
  g_assert_no_error(error);
  work->caught =
      outcome.verdict.grade == KARAT_GRADE_FAIL || outcome.verdict.grade == KARAT_GRADE_CRASH;
  return !work->caught;
}

int main(void) {
  GHashTable *sets[2];
  for (int i = 0; i < 2; i++)
    sets[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) choose(op, sets);
  int faults = 0, caught[2] = {0};
  for (const karat_change *fault = karat_changes; fault < karat_changes + KARAT_CHANGE_COUNT;
       fault++) {
    if (fault->kind != KARAT_FAULT && fault->kind != KARAT_BLIND_FAULT) continue;
    g_autoptr(karat_session) session = karat_open_planted(fault);
    g_auto(GStrv) globs = karat_globs_of(fault);
    faults++;
    for (int i = 0; i < 2; i++) {
      hunt work = {session, sets[i], false};
      karat_walk_cases(&(karat_choice){.filters = globs}, try_to_catch, &work);
      caught[i] += work.caught;
    }
  }
  printf("Of %d faults, the first %d cases of each operation catch %d. A shuffle's catch %d.\n",
         faults, FIRST_CASES, caught[0], caught[1]);
  for (int i = 0; i < 2; i++) g_hash_table_unref(sets[i]);
  return caught[0] <= caught[1];
}
