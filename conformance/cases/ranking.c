// An id spells out all that sets its case apart, so its parts serve as the case's features. The
// cases are shuffled, and each is worth as much as its features are new by then.
#include "conformance/cases/ranking.h"

#include <string.h>
#include <xxhash.h>

#include "conformance/cases/crop.h"

#define ELEMENTS_OF_A_CALL 0x1p18  // That cost about as much as a framework's call does anyway.

typedef struct candidate {
  guint place, first_feature, features;
  uint64_t lot;
  double cost, worth;
} candidate;

typedef struct survey {
  karat_visitor counts;
  void *context;
  GArray *ranks, *candidates;
  GArray *features;  // Of guint: hashes, of which a few may collide.
} survey;

static void add_feature(survey *work, uint64_t seed, const void *data, size_t size) {
  g_array_append_vals(work->features, &(guint){(guint)XXH3_64bits_withSeed(data, size, seed)}, 1);
}

// Small numbers each have their own faults. Others go by their length in bits, and their tail.
static uint64_t class_of(uint64_t number) {
  const uint64_t tail = number % 16 == 0 ? 0 : (number % 4 == 0 ? 1 : 2);
  return number <= 8 ? number : 16 + 3 * g_bit_storage(number) + tail;
}

// Its words count for each type, and each of its numbers for the operation.
static void add_part(survey *work, const char *part, size_t length, uint64_t op, uint64_t type) {
  char words[KARAT_TEXT_SIZE] = "";
  uint64_t classes[KARAT_TEXT_SIZE];
  size_t letters = 0, numbers = 0;
  for (const char *at = part; at < part + length;) {
    char *rest = NULL;
    if (g_ascii_isdigit(*at)) classes[numbers++] = class_of(g_ascii_strtoull(at, &rest, 10));
    words[letters++] = (char)(rest ? '#' : *at);
    at = rest ? rest : at + 1;
  }
  add_feature(work, op, words, letters);
  add_feature(work, type, words, letters);
  const uint64_t kind = XXH3_64bits_withSeed(words, letters, op);
  for (size_t i = 0; i < numbers; i++) add_feature(work, kind + i, &classes[i], sizeof *classes);
}

static bool add_case(const karat_case *visited, void *context) {
  survey *work = context;
  const guint place = work->ranks->len, first = work->features->len;
  g_array_append_vals(work->ranks, &(guint){KARAT_UNRANKED}, 1);
  if (!work->counts(visited, work->context)) return true;

  const char *id = visited->id, *part = strchr(strchr(id, '/') + 1, '/');
  const uint64_t op = XXH3_64bits(id, strcspn(id, "/")),
                 type = XXH3_64bits(id, (size_t)(part - id));
  add_feature(work, op, visited->rules, strlen(visited->rules));
  for (size_t length = 0; *part++; part += length) {
    length = strcspn(part, "/+");
    add_part(work, part, length, op, type);
  }
  const candidate one = {place, first, work->features->len - first, XXH3_64bits(id, strlen(id)),
                         .cost = 1 + karat_elements_of(&visited->call) / ELEMENTS_OF_A_CALL};
  g_array_append_val(work->candidates, one);
  return true;
}

static int by_lot(const void *first, const void *second) {
  const candidate *a = first, *b = second;
  return (a->lot > b->lot) - (a->lot < b->lot);
}

static int by_worth(const void *first, const void *second) {
  const candidate *a = first, *b = second;
  return a->worth == b->worth ? by_lot(a, b) : (a->worth < b->worth ? 1 : -1);
}

static void weigh(const survey *work) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < work->candidates->len; i++) {
    candidate *one = &g_array_index(work->candidates, candidate, i);
    for (guint j = one->first_feature; j < one->first_feature + one->features; j++) {
      void *feature = GUINT_TO_POINTER(g_array_index(work->features, guint, j));
      const guint times = GPOINTER_TO_UINT(g_hash_table_lookup(seen, feature)) + 1;
      g_hash_table_insert(seen, feature, GUINT_TO_POINTER(times));
      one->worth += 1 / (one->cost * times * times);
    }
  }
}

GArray *karat_rank_cases(const karat_choice *choice, karat_visitor counts, void *context,
                         guint *ranked) {
  g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
  g_autoptr(GArray) features = g_array_new(false, false, sizeof(guint));
  survey work = {counts, context, g_array_new(false, false, sizeof(guint)), candidates, features};
  karat_walk_cases(choice, add_case, &work);
  g_array_sort(candidates, by_lot);
  weigh(&work);
  g_array_sort(candidates, by_worth);
  for (guint rank = 0; rank < candidates->len; rank++)
    g_array_index(work.ranks, guint, g_array_index(candidates, candidate, rank).place) = rank;
  *ranked = candidates->len;
  return work.ranks;
}
