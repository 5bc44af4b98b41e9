// Writes docs/traceability.md: the spec's rules against the cases and the planted faults. It fails
// if a rule has no quick case or no fault, or if a case or a fault names a rule that does not
// exist. With --check it writes nothing, and fails too if the page is out of date.
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "conformance/base/resources.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/driver/placements.h"
#include "conformance/planted/proof/conventional.h"

#define PAGE "docs/traceability.md"

typedef struct rule {
  char *id, *title;
  const char *page;
  int cases[2];  // At each depth.
  int faults;
} rule;

typedef struct survey {
  GArray *rules;
  int cases[KARAT_FAMILY_COUNT + 1][2];  // The last row is all of them.
  bool fails_conventional[KARAT_CHANGE_COUNT];
  int gaps;
  karat_depth depth;  // Whose cases are being counted.
} survey;

static void read_rules(survey *work, const char *page) {
  g_autofree char *path = g_strdup_printf("docs/spec/%s.md", page), *text = NULL;
  g_autoptr(GError) error = NULL;
  karat_read_resource(path, &text, &error);
  g_assert_no_error(error);
  for (const char *at = strstr(text, "\n### "); at; at = strstr(at + 1, "\n### ")) {
    const char *id = at + strlen("\n### "), *title = strchr(id, ':') + 2;
    const rule found = {g_strndup(id, strcspn(id, ":")), g_strndup(title, strcspn(title, "\n")),
                        .page = page};
    g_array_append_val(work->rules, found);
  }
}

static rule *rule_named(survey *work, const char *id, const char *by) {
  for (guint i = 0; i < work->rules->len; i++) {
    if (strcmp(g_array_index(work->rules, rule, i).id, id) == 0)
      return &g_array_index(work->rules, rule, i);
  }
  g_error("%s names %s, which the spec does not have", by, id);
}

static bool count_case(const karat_case *visited, void *context) {
  survey *work = context;
  // As for a kernel that declares all that it can.
  karat_case tested = *visited;
  karat_call planned = visited->call;
  const karat_placements placements =
      karat_placements_for(visited, karat_plan(&planned) == KARAT_OK ? &planned : NULL,
                           &(karat_kernel){.strided = true, .in_place = true}, false);
  karat_add_rules_of_placements(&tested, &placements);
  if (tested.batched_inputs) karat_case_tests(&tested, "GEN-12");
  g_auto(GStrv) ids = g_strsplit(tested.rules, " ", -1);
  for (char **id = ids; *id; id++) rule_named(work, *id, visited->id)->cases[work->depth]++;
  work->cases[karat_ops[visited->call.op].family][work->depth]++;
  work->cases[KARAT_FAMILY_COUNT][work->depth]++;
  return true;
}

static void write_summary(const survey *work, GString *page) {
  static const char *const kinds[] = {
      [KARAT_FAULT] = "Faults | Fail at quick depth, at `--level bounded`",
      [KARAT_HUGE_FAULT] =
          "Faults that need a huge tensor | Fail at full depth, at `--level bounded`",
      [KARAT_INEXACT_FAULT] = "False claims to be exact | Be named, at `--level exact`",
      [KARAT_VARIANT] = "Legitimate variants | Be `bounded` at worst, and somewhere not `exact`",
      [KARAT_BLIND_FAULT] = "Blind faults | Fail at `--level bounded`"};
  g_string_append(page,
                  "| Kind | Each must | Ports | Groups | Fail the conventional test "
                  "|\n|---|---|---|---|---|\n");
  for (karat_change_kind kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
    guint ports = 0, groups = 0, failing = 0;
    for (karat_change_id id = 1; id < KARAT_CHANGE_COUNT; id++) {
      if (karat_changes[id].kind != kind) continue;
      g_auto(GStrv) globs = karat_globs_of(&karat_changes[id]);
      ports++;
      groups += g_strv_length(globs);
      failing += work->fails_conventional[id];
    }
    g_autofree char *counted = kind >= KARAT_VARIANT ? g_strdup("") : g_strdup_printf("%u", groups);
    g_string_append_printf(page, "| %s | %u | %s | %u |\n", kinds[kind], ports, counted, failing);
  }
  g_string_append(page, "\n| Family | Cases at quick depth | At full depth |\n|---|---|---|\n");
  for (int row = 0; row <= KARAT_FAMILY_COUNT; row++) {
    g_string_append_printf(page, "| %s | %d | %d |\n",
                           row < KARAT_FAMILY_COUNT ? karat_family_names[row] : "all",
                           work->cases[row][KARAT_QUICK], work->cases[row][KARAT_FULL]);
  }
}

static void write_rules(survey *work, GString *page) {
  g_string_append(
      page,
      "\n## Rules\n\n| Rule | Says | Quick cases | All cases | Faults |\n|---|---|---|---|---|\n");
  for (guint i = 0; i < work->rules->len; i++) {
    const rule *one = &g_array_index(work->rules, rule, i);
    g_autofree char *anchor = g_ascii_strdown(one->id, -1);
    g_string_append_printf(page, "| [%s](spec/%s.md) | %s | %d | %d | [%d](#%s) |\n", one->id,
                           one->page, one->title, one->cases[KARAT_QUICK], one->cases[KARAT_FULL],
                           one->faults, anchor);
    if (one->cases[KARAT_QUICK] && one->faults) continue;
    printf("%s has no %s\n", one->id, one->faults ? "case" : "planted fault");
    work->gaps++;
  }
}

static void write_report(const char *report, GString *page) {
  if (!report) return;
  g_auto(GStrv) parts = g_strsplit(report, "/", -1);
  if (g_strv_length(parts) == 4) {
    g_string_append_printf(page, "[%s#%s](https://github.com/%s)", parts[1], parts[3], report);
  } else {
    g_string_append(page, report);
  }
}

static void write_faults(const survey *work, const char *id, GString *page) {
  g_string_append_printf(page,
                         "\n### %s\n\n| Name | Class | Fault | Groups | Conventional test | Report "
                         "|\n|---|---|---|---|---|---|\n",
                         id);
  for (karat_change_id i = 1; i < KARAT_CHANGE_COUNT; i++) {
    const karat_change *fault = &karat_changes[i];
    if (g_strcmp0(fault->rule, id) != 0 || fault->kind == KARAT_BLIND_FAULT) continue;
    g_auto(GStrv) globs = karat_globs_of(fault);
    g_string_append_printf(page, "| `%s` | K%d | %s%s | %u | %s | ", fault->name,
                           fault->class_number, fault->what,
                           fault->kind == KARAT_HUGE_FAULT ? " (full depth)" : "",
                           g_strv_length(globs), work->fails_conventional[i] ? "caught" : "missed");
    write_report(fault->report, page);
    g_string_append(page, " |\n");
  }
}

static void write_blind_faults(const survey *work, GString *page) {
  g_string_append(page,
                  "\n## Blind faults\n\n| Round | Name | Rule | Fault | Conventional test "
                  "|\n|---|---|---|---|---|\n");
  for (karat_change_id i = 1; i < KARAT_CHANGE_COUNT; i++) {
    const karat_change *fault = &karat_changes[i];
    if (fault->kind != KARAT_BLIND_FAULT) continue;
    g_string_append_printf(page, "| %d | `%s` | %s | %s | %s |\n", fault->class_number, fault->name,
                           fault->rule, fault->what,
                           work->fails_conventional[i] ? "caught" : "missed");
  }
}

static void write_variants(const survey *work, GString *page) {
  g_string_append(
      page, "\n## Legitimate variants\n\n| Name | Variant | Conventional test |\n|---|---|---|\n");
  for (karat_change_id i = 1; i < KARAT_CHANGE_COUNT; i++) {
    if (karat_changes[i].kind != KARAT_VARIANT) continue;
    g_string_append_printf(page, "| `%s` | %s | %s |\n", karat_changes[i].name,
                           karat_changes[i].what,
                           work->fails_conventional[i] ? "false alarm" : "passes");
  }
}

static GString *make_page(survey *work) {
  for (int page = -1; page < KARAT_FAMILY_COUNT; page++)
    read_rules(work, page < 0 ? "README" : karat_family_names[page]);
  for (work->depth = KARAT_QUICK; work->depth <= KARAT_FULL; work->depth++)
    karat_walk_cases(&(karat_choice){.depth = work->depth}, count_case, work);
  for (karat_change_id id = 0; id < KARAT_CHANGE_COUNT; id++) {
    const karat_change *change = &karat_changes[id];
    if (change->rule)
      rule_named(work, change->rule, change->name)->faults += change->kind != KARAT_BLIND_FAULT;
    work->fails_conventional[id] = karat_fails_conventional_test(change);
  }
  if (work->fails_conventional[KARAT_UNCHANGED])
    g_error("the conventional test fails the port with no change");

  GString *page = g_string_new(
      "# Rules, cases and faults\n\n"
      "`tools/bazel run //conformance/planted:page` writes this page. "
      "[Planted faults](evidence.md#planted-faults) gives the\n"
      "method. A **group** is an operation, type or layout whose cases must catch a fault by "
      "themselves.\n\n");
  write_summary(work, page);
  write_rules(work, page);
  g_string_append(page, "\n## Faults, by the rule that they break\n");
  for (guint i = 0; i < work->rules->len; i++)
    write_faults(work, g_array_index(work->rules, rule, i).id, page);
  write_blind_faults(work, page);
  write_variants(work, page);
  return page;
}

int main(int argc, char **argv) {
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});  // Many faults crash.
  static survey work;
  work.rules = g_array_new(false, false, sizeof(rule));
  g_autoptr(GString) page = make_page(&work);
  g_autoptr(GError) error = NULL;
  if (argc == 2 && strcmp(argv[1], "--check") == 0) {
    g_autofree char *committed = NULL;
    if (karat_read_resource(PAGE, &committed, &error) && strcmp(committed, page->str) != 0)
      (void)KARAT_FAIL(&error, PAGE " is out of date: tools/bazel run //conformance/planted:page");
  } else {
    const char *root = g_getenv("BUILD_WORKSPACE_DIRECTORY");
    g_autofree char *path = g_build_filename(root ? root : ".", PAGE, NULL);
    g_file_set_contents(path, page->str, (gssize)page->len, &error);
  }
  if (error) printf("%s\n", error->message);
  return error || work.gaps;
}
