// How soon the order of --within catches the planted faults, beside the order of a shuffle
// (docs/command.md). Each fault is in a port of its own operations.
#include "conformance/suite/ranking.h"

#include <stdio.h>

#include "conformance/diagnosis/known_faults.h"

#define FIRST_CASES 200  // For each operation.

typedef struct hunt {
  GHashTable *chosen;
  char **globs[KARAT_CHANGE_COUNT];  // NULL for what is no fault, or has been caught.
  karat_session *sessions[KARAT_CHANGE_COUNT];
  int caught;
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

// Gives one hunt the first ids by rank, and the other those of a shuffle.
static void choose(const karat_choice *choice, hunt hunts[2]) {
  for (int order = 0; order < 2; order++)
    hunts[order].chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  guint count;
  g_autoptr(GArray) ranks = karat_rank_cases(choice, counts, NULL, &count);
  g_autoptr(GPtrArray) ids = karat_ids_of(choice);
  for (guint i = 0; i < count; i++) {
    if (g_array_index(ranks, guint, i) < FIRST_CASES)
      g_hash_table_add(hunts[0].chosen, g_strdup(ids->pdata[i]));
  }
  g_ptr_array_sort(ids, by_hash);
  for (guint i = 0; i < MIN(count, FIRST_CASES); i++)
    g_hash_table_add(hunts[1].chosen, g_strdup(ids->pdata[i]));
}

static bool try_to_catch(const karat_case *tested, void *context) {
  hunt *work = context;
  if (!g_hash_table_contains(work->chosen, tested->id)) return true;
  for (int i = 0; i < KARAT_CHANGE_COUNT; i++) {
    if (!karat_matches_any(work->globs[i], tested->id)) continue;
    if (!work->sessions[i]) work->sessions[i] = karat_open_planted(&karat_changes[i]);
    g_auto(karat_outcome) outcome = {0};
    g_autoptr(GError) error = NULL;
    karat_session_try(work->sessions[i], tested, &outcome, &error);
    g_assert_no_error(error);
    if (outcome.verdict.grade != KARAT_GRADE_FAIL && outcome.verdict.grade != KARAT_GRADE_CRASH)
      continue;
    work->caught++;
    g_clear_pointer(&work->globs[i], g_strfreev);
    g_clear_pointer(&work->sessions[i], karat_session_close);
  }
  return true;
}

int main(void) {
  hunt hunts[2] = {0};
  int faults = 0;
  for (int i = 0; i < KARAT_CHANGE_COUNT; i++) {
    const karat_change *fault = &karat_changes[i];
    if (fault->kind != KARAT_FAULT && fault->kind != KARAT_BLIND_FAULT) continue;
    if (karat_needs_huge_cases(fault)) continue;
    faults++;
    for (int order = 0; order < 2; order++) hunts[order].globs[i] = karat_globs_of(fault);
  }
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
    const karat_choice choice = {.filters = (char *[]){filter, NULL}};
    choose(&choice, hunts);
    for (hunt *work = hunts; work < hunts + 2; work++) {
      karat_walk_cases(&choice, try_to_catch, work);
      g_hash_table_unref(work->chosen);
      for (int i = 0; i < KARAT_CHANGE_COUNT; i++)
        g_clear_pointer(&work->sessions[i], karat_session_close);
    }
    printf("Up to %s: %d and %d.\n", karat_ops[op].name, hunts[0].caught, hunts[1].caught);
  }
  printf("Of %d faults, the first %d cases of each operation catch %d. A shuffle's catch %d.\n",
         faults, FIRST_CASES, hunts[0].caught, hunts[1].caught);
  for (int i = 0; i < 2 * KARAT_CHANGE_COUNT; i++) g_strfreev(hunts[i % 2].globs[i / 2]);
  return hunts[0].caught <= hunts[1].caught;
}
