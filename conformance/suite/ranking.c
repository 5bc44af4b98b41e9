// An id spells out all that sets its case apart, so its words tell what kind of case it is. The
// cases are shuffled, and each kind gets a share of the ranks by the square root of its size. So a
// rare kind comes sooner than by chance, and the usual ones, where most faults show, stay the most.
#include "conformance/suite/ranking.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "conformance/cases/crop.h"

#define ELEMENTS_OF_A_CALL 0x1p18  // That cost about as much as a framework's call does anyway.

typedef struct kind {
  guint size, placed;
} kind;

typedef struct candidate {
  guint place;
  kind *kind;
  uint64_t lot;
  double cost, turn;
} candidate;

typedef struct survey {
  karat_visitor counts;
  void *context;
  GArray *ranks, *candidates;
  GHashTable *kinds;  // By name.
} survey;

// The operation, the rules, the order of its size, and the word that starts each part of the id.
static char *kind_of(const karat_case *visited, double elements) {
  GString *name = g_string_new(karat_ops[visited->call.op].name);
  g_string_append_printf(name, " %s %d", visited->rules, (int)log2(elements + 1) / 3);
  for (const char *part = strchr(strchr(visited->id, '/') + 1, '/'); part;
       part = strpbrk(part + 1, "/+"))
    g_string_append_len(name, part, (gssize)(1 + strspn(part + 1, G_CSET_a_2_z "_")));
  return g_string_free(name, false);
}

static bool add_case(const karat_case *visited, void *context) {
  survey *work = context;
  const guint place = work->ranks->len;
  g_array_append_vals(work->ranks, &(guint){KARAT_UNRANKED}, 1);
  if (!work->counts(visited, work->context)) return true;

  const double elements = fabs(karat_elements_of(&visited->call));
  g_autofree char *name = kind_of(visited, elements);
  if (!g_hash_table_contains(work->kinds, name))
    g_hash_table_insert(work->kinds, g_strdup(name), g_new0(kind, 1));
  const candidate one = {place, g_hash_table_lookup(work->kinds, name),
                         XXH3_64bits(visited->id, strlen(visited->id)),
                         .cost = 1 + elements / ELEMENTS_OF_A_CALL};
  one.kind->size++;
  g_array_append_val(work->candidates, one);
  return true;
}

static int by_lot(const void *first, const void *second) {
  const candidate *a = first, *b = second;
  return (a->lot > b->lot) - (a->lot < b->lot);
}

static int by_turn(const void *first, const void *second) {
  const candidate *a = first, *b = second;
  return a->turn == b->turn ? by_lot(a, b) : (a->turn > b->turn ? 1 : -1);
}

GArray *karat_rank_cases(const karat_choice *choice, karat_visitor counts, void *context,
                         guint *ranked) {
  g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
  g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  survey work = {counts, context, g_array_new(false, false, sizeof(guint)), candidates, kinds};
  karat_walk_cases(choice, add_case, &work);
  g_array_sort(candidates, by_lot);
  for (guint i = 0; i < candidates->len; i++) {
    candidate *one = &g_array_index(candidates, candidate, i);
    // Without the fraction, all the kinds of one size would come together.
    const double fraction = (double)(one->lot % 1024) / 1024;
    one->turn = (one->kind->placed++ + fraction) * one->cost / sqrt(one->kind->size);
  }
  g_array_sort(candidates, by_turn);
  for (guint rank = 0; rank < candidates->len; rank++)
    g_array_index(work.ranks, guint, g_array_index(candidates, candidate, rank).place) = rank;
  *ranked = candidates->len;
  return work.ranks;
}
