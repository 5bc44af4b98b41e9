// karat check.
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "conformance/base/interrupt.h"
#include "conformance/base/text.h"
#include "conformance/diagnosis/findings.h"
#include "conformance/formulas/formulas.h"
#include "conformance/suite/goldens.h"
#include "tools/cli/options.h"
#include "tools/cli/progress.h"
#include "tools/report/formats.h"

typedef struct checker {
  const karat_options *options;
  karat_report *report;
  karat_port_results *results;
  karat_progress *progress;
  karat_tally total, by_op[KARAT_MAX_OPS];
  bool *matched;  // For each filter.
  int64_t from_reference;
} checker;

// Adds the case files below a folder, in order. `entered` keeps links from leading in a circle.
// NOLINTNEXTLINE(misc-no-recursion): the limit on the length of a path bounds it.
static bool find_files(const char *folder, GHashTable *entered, GPtrArray *files, GError **error) {
  struct stat identity = {0};
  if (stat(folder, &identity) == 0 &&
      !g_hash_table_add(entered, g_strdup_printf("%ju:%ju", (uintmax_t)identity.st_dev,
                                                 (uintmax_t)identity.st_ino)))
    return true;
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (!listing) return false;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(listing));) {
    // macOS leaves a ._NAME beside each file that it copies.
    if (!g_str_has_prefix(name, "._")) g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  }
  karat_sort_strings(paths);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *lower = g_ascii_strdown(paths->pdata[i], -1);
    if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_DIR)) {
      if (!find_files(paths->pdata[i], entered, files, error)) return false;
    } else if (g_str_has_suffix(lower, ".safetensors")) {
      g_ptr_array_add(files, g_strdup(paths->pdata[i]));
    }
  }
  return true;
}

static bool gather(char **arguments, GPtrArray *files, GError **error) {
  if (!arguments[0]) return KARAT_FAIL(error, "check takes case files, or folders of them");
  for (char **path = arguments; *path; path++) {
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const guint before = files->len;
    if (!g_file_test(*path, G_FILE_TEST_IS_DIR)) {
      g_ptr_array_add(files, g_strdup(*path));
    } else if (!find_files(*path, entered, files, error)) {
      return false;
    }
    if (files->len == before) return KARAT_FAIL(error, "%s holds no .safetensors file", *path);
  }
  return true;
}

// A filter may match the file's path, or OP/ and the path as a case's id would begin.
static bool matches(const char *filter, const char *path, const karat_case_file *file) {
  g_autofree char *id =
      g_strconcat(file->has_op ? karat_ops[file->call.op].name : "", "/", path, NULL);
  if (fnmatch(filter, path, 0) == 0 || fnmatch(filter, id, 0) == 0) return true;
  for (const char *tail = strchr(path, '/'); tail; tail = strchr(tail + 1, '/')) {
    if (fnmatch(filter, tail + 1, 0) == 0) return true;
  }
  return false;
}

static bool is_chosen(checker *work, const char *path, const karat_case_file *file) {
  char **filters = work->options->config.choice.filters;
  bool chosen = !filters || !file->has_op;
  for (int i = 0; filters && filters[i]; i++) {
    if (matches(filters[i], path, file)) chosen = work->matched[i] = true;
  }
  return chosen;
}

// A misspelt one among several would otherwise drop its files unnoticed.
static bool check_filters(const checker *work, GError **error) {
  char **filters = work->options->config.choice.filters;
  for (int i = 0; filters && filters[i]; i++) {
    if (!work->matched[i]) return KARAT_FAIL(error, "no file matches the filter '%s'", filters[i]);
  }
  return true;
}

static void record(checker *work, const char *path, const char *op, const karat_verdict *verdict) {
  karat_tally_add(&work->total, verdict, work->options->config.level);
  if (karat_report_is_wanted(work->report))
    karat_report_add(work->report,
                     karat_report_entry(path, op, verdict, work->options->config.level));
}

static bool check_file(checker *work, const char *path, GError **error) {
  g_auto(karat_case_file) file = {0};
  g_autoptr(GError) fault = NULL;
  karat_case_file_read(&file, path, &fault);
  if (!is_chosen(work, path, &file)) return true;
  const karat_op op = file.call.op;

  if (fault) {
    g_auto(karat_verdict) verdict = karat_verdict_new(KARAT_GRADE_EXACT);
    karat_verdict_add(&verdict, KARAT_GRADE_INVALID, NULL, "%s", fault->message);
    g_autofree char *line = g_strdup_printf("%s: %s", path, fault->message);
    g_autofree char *printable = karat_printable(line);
    karat_progress_hide(work->progress);
    (void)fprintf(stderr, "karat: %s\n", printable);
    record(work, path, file.has_op ? karat_ops[op].name : NULL, &verdict);
    return true;
  }
  if (!karat_check_reference(op, error)) return false;
  const karat_options *options = work->options;
  g_autoptr(karat_judged_case) judged = karat_judged_case_of_file(
      path, &file,
      (karat_allowances){options->flushes,
                         {options->operand_bits, options->accumulator_bits, options->function_bits},
                         .poison = -1});
  if (!judged && karat_is_user_op(op) && file.call.note[0])
    return KARAT_FAIL(error, "%s: %s", path, file.call.note);
  if (!judged) return KARAT_FAIL(error, "the reference ran out of memory");
  karat_verdict_settle(&judged->outcome.verdict, work->options->config.level);
  work->from_reference +=
      judged->file->names_reference && judged->outcome.verdict.grade == KARAT_GRADE_EXACT;
  karat_tally_add(&work->by_op[op], &judged->outcome.verdict, work->options->config.level);
  karat_port_results_add(work->results, judged, work->options->config.level);
  record(work, path, karat_ops[op].name, &judged->outcome.verdict);
  return true;
}

static void diagnose(const checker *work) {
  const karat_options *options = work->options;
  g_autoptr(GString) command = g_string_new("karat check");
  if (options->config.level == KARAT_EXACT) g_string_append(command, " --level exact");
  karat_append_each(command, "--ops", options->config.ops);
  if (options->flushes) g_string_append(command, " --flushes-subnormals");
  if (options->operand_bits)
    g_string_append_printf(command, " --operand-bits %d", options->operand_bits);
  if (options->accumulator_bits)
    g_string_append_printf(command, " --accumulator-bits %d", options->accumulator_bits);
  if (options->function_bits)
    g_string_append_printf(command, " --function-bits %d", options->function_bits);
  g_autoptr(GArray) findings =
      karat_findings_of(work->results, &(karat_inquiry){.command = command->str});
  json_t *all = json_array();
  for (guint i = 0; i < findings->len; i++)
    json_array_append(all, g_array_index(findings, karat_finding, i).json);
  karat_print_findings(all);
  json_object_set_new(work->report->head, "findings", all);
}

static int conclude(const checker *work, GError **error) {
  const int64_t ran = karat_tally_ran(&work->total),
                invalid = work->total.grades[KARAT_GRADE_INVALID];
  if (ran == 0) {
    if (invalid == 0)
      (void)KARAT_FAIL(error,
                       "nothing could be judged: the bound has nothing to say on any element");
    return KARAT_EXIT_TROUBLE;
  }
  for (karat_op op = 0; op < karat_op_count(); op++) {
    g_autofree char *counts = karat_tally_text(&work->by_op[op]);
    if (counts[0]) printf("%-25s%s\n", karat_ops[op].name, counts);
  }
  if (work->from_reference)
    printf("%" PRId64
           " of the files still have the reference's results and name it as their "
           "`source`, as exported: they show nothing of your kernels\n",
           work->from_reference);
  g_autofree char *counts = karat_tally_text(&work->total);
  printf("%s at level %s: %s\n", work->total.short_of_level ? "FAILED" : "PASSED",
         karat_level_name(work->options->config.level), counts);
  if (invalid) return KARAT_EXIT_TROUBLE;
  return work->total.short_of_level ? KARAT_EXIT_FELL_SHORT : KARAT_EXIT_PASSED;
}

int karat_check(const karat_options *options, GError **error) {
  g_auto(karat_report) report = {0};
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(karat_port_results) results = karat_port_results_new();
  if (!karat_report_begin(&report, options->files, "check", error)) return KARAT_EXIT_TROUBLE;
  karat_defer_interrupts();

  bool whole = gather(options->arguments, files, error);
  char **filters = options->config.choice.filters;
  g_autofree bool *matched = g_new0(bool, filters ? g_strv_length(filters) : 0);
  checker work = {.matched = matched,
                  .options = options,
                  .report = &report,
                  .results = results,
                  .progress = karat_progress_start("check", files->len, 0)};
  for (guint i = 0; whole && i < files->len; i++) {
    whole = karat_is_interrupted() ? KARAT_INTERRUPTED(error)
                                   : check_file(&work, files->pdata[i], error);
    karat_progress_step(work.progress, false);
  }
  karat_progress_end(work.progress);
  diagnose(&work);
  json_object_set_new(report.head, "counts", karat_tally_json(&work.total));
  json_object_set_new(report.head, "from_reference", json_integer(work.from_reference));
  whole = whole && check_filters(&work, error) && karat_formulas_have_answered(error);
  return karat_report_finish(&report, whole ? conclude(&work, error) : KARAT_EXIT_TROUBLE, error);
}
