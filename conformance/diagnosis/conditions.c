#include "conformance/diagnosis/conditions.h"

#include <math.h>
#include <stdlib.h>

#define MOST_CONDITIONS 3
#define MOST_CHOICES 3
#define LARGEST_MODULUS 64
#define MOST_CHANCE 1e-6  // Low, since cases come in sweeps and are far from independent.

typedef enum test { EQUAL, AMONG, UNEQUAL, REMAINDER, NO_MULTIPLE, AT_LEAST } test;

typedef struct condition {
  const karat_trait *trait;
  int column[KARAT_MAX_OPS];  // In each operation's rows, or -1.
  test test;
  int32_t value, modulus;
  uint64_t set;
} condition;

typedef struct search {
  const GArray *failures;
  GPtrArray *passes;  // Those that meet the conditions so far.
  condition best;
  double best_score;
} search;

static int32_t value_in(const condition *each, const karat_row *row) {
  return each->column[row->op] < 0 ? KARAT_NO_TRAIT : row->values[each->column[row->op]];
}

static bool holds(const condition *each, int32_t value) {
  if (value == KARAT_NO_TRAIT) return false;
  switch (each->test) {
    case EQUAL:
      return value == each->value;
    case AMONG:
      return each->set >> value & 1;
    case UNEQUAL:
      return value != each->value;
    case REMAINDER:
      return value % each->modulus == each->value;
    case NO_MULTIPLE:
      return value % each->modulus != 0;
    default:
      return value >= each->value;
  }
}

static bool may_hold(const condition *each, const karat_row *row) {
  const int32_t value = value_in(each, row);
  return value == KARAT_UNSEEN_TRAIT || holds(each, value);
}

// Of equals the first stays, so the plainer ones are offered first.
static void offer(search *work, condition each, test kind, int32_t value, int32_t modulus) {
  each.test = kind, each.value = value, each.modulus = modulus;
  for (guint i = 0; i < work->failures->len; i++) {
    if (!holds(&each, value_in(&each, &g_array_index(work->failures, karat_row, i)))) return;
  }
  double left = 0;
  for (guint i = 0; i < work->passes->len; i++) left += may_hold(&each, work->passes->pdata[i]);
  const double share = (left + 1) / (work->passes->len + 2);
  // A limit or a set is fitted to the failures, so it must do better than the rest.
  const double score = (1 - share) * (kind == AT_LEAST || kind == AMONG ? 0.9 : 1);
  if (score > work->best_score && pow(share, work->failures->len) < MOST_CHANCE) {
    work->best = each;
    work->best_score = score;
  }
}

static void offer_column(search *work, condition each) {
  int32_t least = INT32_MAX, most = INT32_MIN;
  for (guint i = 0; i < work->failures->len; i++) {
    const int32_t value = value_in(&each, &g_array_index(work->failures, karat_row, i));
    if (value == KARAT_NO_TRAIT || value == KARAT_UNSEEN_TRAIT) return;
    least = MIN(least, value), most = MAX(most, value);
    if (each.trait->kind == KARAT_CHOICE) each.set |= UINT64_C(1) << value;
  }
  if (each.trait->kind == KARAT_FLAG) {
    offer(work, each, EQUAL, true, 0);
  } else if (each.trait->kind == KARAT_CHOICE) {
    if (__builtin_popcountll(each.set) <= MOST_CHOICES)
      offer(work, each, least == most ? EQUAL : AMONG, least, 0);
  } else if (least == most && abs(least) < KARAT_FAR_TRAIT) {
    offer(work, each, EQUAL, least, 0);
  } else {
    offer(work, each, UNEQUAL, (int32_t)each.trait->usual, 0);
    for (int32_t modulus = 2; each.trait->kind == KARAT_EXTENT && modulus <= LARGEST_MODULUS;
         modulus *= 2) {
      if (most - least >= modulus) offer(work, each, REMAINDER, least % modulus, modulus);
      if (most > modulus) offer(work, each, NO_MULTIPLE, 0, modulus);
    }
    if (least > 0) offer(work, each, AT_LEAST, MIN(least, KARAT_FAR_TRAIT), 0);
  }
}

static void describe(GString *text, const condition *each) {
  g_string_append_printf(text, "%s%s", text->len ? " and " : "", each->trait->name);
  if (each->trait->kind == KARAT_FLAG) return;
  if (each->trait->kind == KARAT_CHOICE) {
    const char *before = " is ";
    for (int32_t value = 0; value < 64; value++) {
      if (!(each->set >> value & 1)) continue;
      g_string_append_printf(text, "%s%s", before, each->trait->choice(each->trait, value));
      before = " or ";
    }
    return;
  }
  static const char *const signs[] = {
      [EQUAL] = "=", [UNEQUAL] = "!=", [REMAINDER] = "=", [NO_MULTIPLE] = "!=", [AT_LEAST] = ">="};
  if (each->modulus) g_string_append_printf(text, " %% %d", each->modulus);
  g_string_append_printf(text, " %s %d", signs[each->test], each->value);
}

static condition condition_on(const karat_trait *trait, const karat_traits columns[KARAT_MAX_OPS]) {
  condition each = {.trait = trait};
  for (karat_op op = 0; op < karat_op_count(); op++) {
    each.column[op] = columns[op].count - 1;
    while (each.column[op] >= 0 && columns[op].at[each.column[op]].name != trait->name)
      each.column[op]--;
  }
  return each;
}

// Those of the operations that failed. Refused calls say nothing about calls that are not.
static GPtrArray *comparable(const GArray *failures, const GArray *passes) {
  bool failed[KARAT_MAX_OPS] = {false}, any_refused = false;
  for (guint i = 0; i < failures->len; i++) {
    failed[g_array_index(failures, karat_row, i).op] = true;
    any_refused |= g_array_index(failures, karat_row, i).refused;
  }
  GPtrArray *rows = g_ptr_array_new();
  for (guint i = 0; i < passes->len; i++) {
    karat_row *row = &g_array_index(passes, karat_row, i);
    if (failed[row->op] && (any_refused || !row->refused)) g_ptr_array_add(rows, row);
  }
  return rows;
}

// Returns their number.
static int find_conditions(const karat_traits columns[KARAT_MAX_OPS], const GArray *failures,
                           const GArray *passes, condition found[MOST_CONDITIONS],
                           int64_t *passing) {
  g_autoptr(GPtrArray) left = comparable(failures, passes);
  const karat_traits *traits = &columns[g_array_index(failures, karat_row, 0).op];
  int count = 0;
  while (count < MOST_CONDITIONS && 10 * left->len > failures->len) {
    // The first must rule out a third of the passes, and each later one half of the rest.
    search work = {failures, left, .best_score = count ? 0.5 : 0.33};
    for (int i = 0; i < traits->count; i++)
      offer_column(&work, condition_on(&traits->at[i], columns));
    if (!work.best.trait) break;
    found[count++] = work.best;
    for (guint i = left->len; i-- > 0;) {
      if (!may_hold(&work.best, left->pdata[i])) g_ptr_array_remove_index_fast(left, i);
    }
  }
  *passing = left->len;
  return count;
}

char *karat_shared_conditions(const karat_traits columns[KARAT_MAX_OPS], const GArray *failures,
                              const GArray *passes, int64_t *passing) {
  condition found[MOST_CONDITIONS];
  const int count = find_conditions(columns, failures, passes, found, passing);
  GString *text = g_string_new(NULL);
  for (int i = 0; i < count; i++) describe(text, &found[i]);
  return g_string_free(text, count == 0);
}

bool karat_meet_conditions(const karat_traits columns[KARAT_MAX_OPS], const GArray *failures,
                           const GArray *passes, const GArray *others) {
  condition found[MOST_CONDITIONS];
  const int count = find_conditions(columns, failures, passes, found, &(int64_t){0});
  for (int i = 0; i < count; i++) {
    for (guint j = 0; j < others->len; j++) {
      if (!may_hold(&found[i], &g_array_index(others, karat_row, j))) return false;
    }
  }
  return true;
}
