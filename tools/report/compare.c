// What has changed from one run to another.
#include <stdio.h>
#include <string.h>

#include "conformance/base/text.h"
#include "tools/report/stored.h"

#define EXAMPLES 3
#define ABSENT KARAT_GRADE_COUNT

typedef struct change {
  int64_t count;
  const char *examples[EXAMPLES];
} change;

typedef struct totals {
  int64_t common, worse, better;
} totals;

static void print_field(const char *key, const json_t *before, const json_t *after) {
  const json_t *was = json_object_get(before, key), *is = json_object_get(after, key);
  if (!was || !is || json_equal(was, is)) return;
  if (json_is_array(was) || json_is_object(was)) {
    karat_print_line("  `%s` differs", key);
    return;
  }
  g_autofree char *old = json_dumps(was, JSON_ENCODE_ANY), *new = json_dumps(is, JSON_ENCODE_ANY);
  karat_print_line("  %s: %s -> %s", key, old, new);
}

// A case that no longer runs could be hiding a failure, and one that is newly waived has one.
static bool is_worse(const karat_entry *was, const karat_entry *is) {
  return (is->fell_short && !was->fell_short) ||
         (is->grade == KARAT_GRADE_UNSUPPORTED && was->grade != is->grade) ||
         (is->grade == KARAT_GRADE_WAIVED && !was->fell_short && was->grade != is->grade &&
          was->grade != KARAT_GRADE_UNSUPPORTED);
}

static void note(change *kind, const char *id) {
  if (kind->count < EXAMPLES) kind->examples[kind->count] = id;
  kind->count++;
}

static void print_changes(change changes[ABSENT + 1][ABSENT + 1]) {
  for (int from = 0; from <= ABSENT; from++) {
    for (int to = 0; to <= ABSENT; to++) {
      const change *kind = &changes[from][to];
      if (kind->count == 0) continue;
      printf("  %" PRId64 " %s -> %s%s\n", kind->count,
             from == ABSENT ? "absent" : karat_grade_names[from],
             to == ABSENT ? "absent" : karat_grade_names[to],
             from == to ? ", at another level" : "");
      for (int64_t i = 0; i < MIN(kind->count, EXAMPLES); i++)
        karat_print_line("      %s", kind->examples[i]);
    }
  }
}

static void compare_port(const karat_report *before, const char *old, const karat_report *after,
                         const char *new, totals *sums) {
  static const char *const bound[] = {"digest", "device", "emulated", "kernels"};
  karat_print_line("%s%s%s", old[0] ? old : "files", strcmp(old, new) != 0 ? " -> " : "",
                   strcmp(old, new) != 0 ? new : "");
  for (size_t i = 0; i < G_N_ELEMENTS(bound); i++)
    print_field(bound[i], karat_report_port(before, old), karat_report_port(after, new));

  g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < before->entries->len; i++) {
    karat_entry *was = &g_array_index(before->entries, karat_entry, i);
    if (strcmp(was->port, old) == 0) g_hash_table_insert(earlier, was->id, was);
  }
  change changes[ABSENT + 1][ABSENT + 1] = {0};
  for (guint i = 0; i < after->entries->len; i++) {
    const karat_entry *is = &g_array_index(after->entries, karat_entry, i),
                      *was = g_hash_table_lookup(earlier, is->id);
    if (strcmp(is->port, new) != 0) continue;
    if (!was || was->grade != is->grade || was->fell_short != is->fell_short)
      note(&changes[was ? was->grade : ABSENT][is->grade], is->id);
    sums->common += was != NULL;
    sums->worse += was ? is_worse(was, is) : is->fell_short;
    sums->better += was && was->fell_short && !is->fell_short && is->grade != KARAT_GRADE_WAIVED &&
                    !is_worse(was, is);
    g_hash_table_remove(earlier, is->id);
  }
  for (guint i = 0; i < before->entries->len; i++) {
    const karat_entry *was = &g_array_index(before->entries, karat_entry, i);
    if (g_hash_table_lookup(earlier, was->id) != was) continue;
    note(&changes[was->grade][ABSENT], was->id);
    sums->worse += was->grade != KARAT_GRADE_UNSUPPORTED;
  }
  print_changes(changes);
}

static GPtrArray *ports_of(const karat_report *report) {
  GPtrArray *names = g_ptr_array_new();
  for (guint i = 0; i < report->entries->len; i++) {
    const char *port = g_array_index(report->entries, karat_entry, i).port;
    if (!g_ptr_array_find(names, port, NULL)) g_ptr_array_add(names, (void *)port);
  }
  return names;
}

int karat_report_compare(const karat_report *before, const karat_report *after, GError **error) {
  static const char *const settings[] = {"spec_version", "karat_version", "depth",
                                         "level",        "guard_pages",   "complete"};
  g_autoptr(GPtrArray) old = ports_of(before);
  g_autoptr(GPtrArray) new = ports_of(after);
  totals sums = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    print_field(settings[i], before->head, after->head);
  if (old->len == 1 && new->len == 1) {
    compare_port(before, old->pdata[0], after, new->pdata[0], &sums);
  } else {
    g_ptr_array_extend(old, new, NULL, NULL);
    for (guint i = 0, first = 0; i < old->len; i++) {
      if (g_ptr_array_find(old, old->pdata[i], &first) && first == i)
        compare_port(before, old->pdata[i], after, old->pdata[i], &sums);
    }
  }
  if (sums.common == 0) {
    (void)KARAT_FAIL(error, "the reports have no case of one port in common");
    return KARAT_EXIT_TROUBLE;
  }
  if (json_object_get(before->head, "seal") && !json_object_get(after->head, "seal")) {
    (void)KARAT_FAIL(error, "only the older report has a seal, so the newer may have been changed");
    return KARAT_EXIT_TROUBLE;
  }
  printf("%s: %" PRId64 " newly fall short or no longer run, and %" PRId64 " are fixed; %" PRId64
         " cases are in both\n",
         sums.worse ? "WORSE" : "NO WORSE", sums.worse, sums.better, sums.common);
  return sums.worse ? KARAT_EXIT_FELL_SHORT : KARAT_EXIT_PASSED;
}
