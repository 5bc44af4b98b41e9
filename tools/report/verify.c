// Whether a report that someone has handed in is whole, and what it is about.
#include <stdio.h>
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/driver/target.h"
#include "conformance/formulas/formulas.h"
#include "conformance/run/coverage.h"
#include "tools/report/formats.h"
#include "tools/report/stored.h"
#include "tools/report/summary.h"

typedef struct audit {
  const karat_report *report;
  GPtrArray *wanted;  // Ids.
  int gaps;
  guint most_needed;  // Of those, for any one port.
  int64_t ran, short_of_level, waived;
} audit;

#define GAP(work, ...) ((work)->gaps++, karat_print_line("GAP  " __VA_ARGS__))

static void check_head(audit *work) {
  const json_t *head = work->report->head, *shard = json_object_get(head, "shard");
  const json_int_t spec = karat_number_at(head, "spec_version");
  if (!json_object_get(head, "seal"))
    GAP(work, "it has no seal, so nothing ties its verdicts to a port's file");
  if (!karat_report_is_intact(work->report)) GAP(work, "it has been changed since it was written");
  if (spec != KARAT_SPEC_VERSION)
    GAP(work, "it is for spec version %" JSON_INTEGER_FORMAT ", and this Karat has version %d",
        spec, KARAT_SPEC_VERSION);
  if (!karat_report_is_complete(work->report))
    GAP(work, "the run ended early: %s", karat_why_incomplete(work->report));
  if (shard)
    GAP(work,
        "it is shard %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT
        "; `karat report merge` joins them",
        karat_number_at(shard, "index"), karat_number_at(shard, "count"));
  if (json_is_false(json_object_get(head, "guard_pages")))
    GAP(work, "it was run with --no-guard-pages");
}

static karat_op op_of(const char *id) {
  g_autofree char *name = g_strndup(id, strcspn(id, "/"));
  return karat_op_named(name);
}

// A report lacks the operations that came after it, and loses nothing by that if its port has no
// kernel for them.
static GPtrArray *ids_needed(const audit *work, const json_t *port, const GPtrArray *present) {
  bool needed[KARAT_MAX_OPS] = {false};
  const json_t *kernels = json_object_get(port, "kernels");
  for (size_t i = 0; i < json_array_size(kernels); i++) {
    const karat_op op = karat_op_named(karat_text_at(json_array_get(kernels, i), "op"));
    if (op >= 0) needed[op] = true;
  }
  for (guint i = 0; i < present->len; i++) {
    const karat_op op = op_of(present->pdata[i]);
    if (op >= 0) needed[op] = true;
  }
  GPtrArray *ids = g_ptr_array_new();
  for (guint i = 0; i < work->wanted->len; i++) {
    if (needed[op_of(work->wanted->pdata[i])]) g_ptr_array_add(ids, work->wanted->pdata[i]);
  }
  return ids;
}

static void check_formulas(audit *work, const json_t *port) {
  const json_t *kernels = json_object_get(port, "kernels");
  for (size_t i = 0; i < json_array_size(kernels); i++) {
    const json_t *kernel = json_array_get(kernels, i);
    const char *name = karat_text_at(kernel, "op"),
               *digest = karat_formula_digest(karat_op_named(name));
    if (!g_str_has_prefix(name, KARAT_USER_PREFIX)) continue;
    if (!digest) GAP(work, "nothing says which cases %s has; name its file with --ops", name);
    if (digest && strcmp(digest, karat_text_at(kernel, "formula")) != 0)
      GAP(work, "%s was judged by another file than the one that --ops names", name);
  }
  const char *unjudged = karat_mostly_unjudged(json_object_get(port, "operations"));
  if (unjudged) GAP(work, KARAT_TOO_WIDE, unjudged);
}

static void check_port(audit *work, const json_t *port) {
  const char *name = karat_text_at(port, "name");
  if (json_object_get(port, "skipped")) {
    karat_print_line("%s: skipped: %s", name, karat_text_at(port, "skipped"));
    return;
  }
  g_auto(karat_summary) summary = karat_summarise(work->report, name);
  g_autofree char *counts = karat_tally_text(&summary.total);
  karat_print_line("%s: on %s%s: %s", name, karat_text_at(port, "device"),
                   json_is_true(json_object_get(port, "emulated")) ? " (emulated)" : "", counts);
  karat_print_line("  %s",
                   json_object_get(port, "digest") ? karat_text_at(port, "digest") : "no digest");
  karat_print_coverage(port);
  check_formulas(work, port);
  // A run of every built-in port may have chosen cases that one of them has no kernel for.
  if (!json_is_false(json_object_get(port, "named")) &&
      karat_computed_nothing(json_object_get(port, "operations"), &summary.total))
    GAP(work, "%s computed no element", name);
  work->waived += summary.total.grades[KARAT_GRADE_WAIVED];
  work->ran += karat_tally_ran(&summary.total);
  work->short_of_level += summary.total.short_of_level;

  g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < summary.ids->len; i++) g_hash_table_add(present, summary.ids->pdata[i]);
  g_autoptr(GPtrArray) needed = ids_needed(work, port, summary.ids);
  work->most_needed = MAX(work->most_needed, needed->len);
  if (needed->len == 0) GAP(work, "%s has none of the chosen cases", name);
  const char *first = NULL;
  guint missing = 0;
  for (guint i = needed->len; i-- > 0;) {
    if (!g_hash_table_contains(present, needed->pdata[i])) first = needed->pdata[i], missing++;
  }
  if (missing)
    GAP(work, "%s lacks %u of the %u cases, such as %s", name, missing, needed->len, first);
  if (g_hash_table_size(present) != summary.ids->len) GAP(work, "%s has a case twice", name);
}

static void print_waivers(const json_t *waivers) {
  static const char *const conditions[] = {"port", "rule", "status", "matches", "expires"};
  for (size_t i = 0; i < json_array_size(waivers); i++) {
    const json_t *waiver = json_array_get(waivers, i);
    g_autoptr(GString) line = g_string_new(karat_text_at(waiver, "cases"));
    for (size_t j = 0; j < G_N_ELEMENTS(conditions); j++) {
      if (json_object_get(waiver, conditions[j]))
        g_string_append_printf(line, " %s=%s", conditions[j], karat_text_at(waiver, conditions[j]));
    }
    if (karat_number_at(waiver, "waived") > 0)
      karat_print_line("waived %" JSON_INTEGER_FORMAT ": %s  %s", karat_number_at(waiver, "waived"),
                       line->str, karat_text_at(waiver, "reason"));
  }
}

static bool check_library(audit *work, const char *path, GError **error) {
  g_autofree char *hex = karat_digest_of_file(path, error);
  if (!hex) return false;
  g_autofree char *digest = g_strconcat("sha256:", hex, NULL);
  const json_t *ports = json_object_get(work->report->head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++) {
    if (strcmp(digest, karat_text_at(json_array_get(ports, i), "digest")) == 0) return true;
  }
  GAP(work, "it is not about %s, which is %s", path, digest);
  return true;
}

int karat_report_verify(const karat_report *report, const karat_choice *choice, char **libraries,
                        GError **error) {
  if (strcmp(karat_text_at(report->head, "command"), "run") != 0) {
    (void)KARAT_FAIL(error, "only a report of `karat run` can be verified");
    return KARAT_EXIT_TROUBLE;
  }
  g_autoptr(GPtrArray) wanted = karat_ids_of(choice);
  audit work = {report, wanted, .gaps = 0};
  const json_t *ports = json_object_get(report->head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++) check_port(&work, json_array_get(ports, i));
  print_waivers(json_object_get(report->head, "waivers"));
  check_head(&work);
  if (work.ran == 0) GAP(&work, "no case ran");
  for (char **library = libraries; library && *library; library++) {
    if (!check_library(&work, *library, error)) return KARAT_EXIT_TROUBLE;
  }
  if (work.gaps) {
    printf("INCOMPLETE\n");
    return KARAT_EXIT_FELL_SHORT;
  }
  printf("COMPLETE: each port has all %u cases of spec version %d, and %" PRId64 " fell short",
         work.most_needed, KARAT_SPEC_VERSION, work.short_of_level);
  if (work.waived) printf(", besides %" PRId64 " that are waived", work.waived);
  printf("\n");
  return KARAT_EXIT_PASSED;
}
