// JUnit XML: a test suite for each port, and a test case for each case or group of cases.
#include <string.h>

#include "conformance/run/coverage.h"
#include "tools/report/formats.h"
#include "tools/report/stored.h"
#include "tools/report/summary.h"

// CI services refuse large files: GitLab's limit is 30 MB, and a case takes over 100 bytes. A port
// with more cases than this has them grouped, but for the first so many that fell short.
#define MOST_CASES_UNGROUPED 5000
#define MOST_FAILURES_UNGROUPED 1000

typedef struct counts {
  int tests, failures, errors, skipped;
} counts;

static void append_counts(GString *text, counts sums) {
  karat_append_markup(text, " tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n",
                      sums.tests, sums.failures, sums.errors, sums.skipped);
}

// Such as "unsupported: no kernel".
static char *status_of(const karat_entry *entry) {
  g_autofree char *why = entry->why < KARAT_WHY_COUNT ? karat_why_text(entry->why) : NULL;
  return g_strconcat(karat_grade_names[entry->grade], why ? ": " : NULL, why, NULL);
}

// `name` and `detail` stand for the entry's own, where it is the first of a group.
static void append_case(GString *text, const karat_entry *entry, const char *suite,
                        const char *name, const char *detail, counts *sums) {
  karat_append_markup(text, "    <testcase classname=\"%s.%s\" name=\"%s\"", suite,
                      entry->op[0] ? entry->op : "unknown", name);
  sums->tests++;
  g_autofree char *status = status_of(entry);
  if (entry->fell_short) {
    g_autoptr(json_t) fields = detail ? NULL : json_loads(entry->text, 0, NULL);
    const bool answered = entry->grade <= KARAT_GRADE_FAIL;
    const char *element = answered ? "failure" : "error", *rule = karat_text_at(fields, "rule");
    karat_append_markup(text, "><%s type=\"%s\" message=\"%s%s%s\">%s</%s></testcase>\n", element,
                        status, status, rule[0] ? ": " : "", rule,
                        detail ? detail : karat_text_at(fields, "detail"), element);
    ++*(answered ? &sums->failures : &sums->errors);
  } else if (entry->grade == KARAT_GRADE_UNSUPPORTED || entry->grade == KARAT_GRADE_WAIVED) {
    karat_append_markup(text, "><skipped message=\"%s\">%s</skipped></testcase>\n", status,
                        detail ? detail : "");
    sums->skipped++;
  } else if (detail) {
    karat_append_markup(text, "><system-out>%s</system-out></testcase>\n", detail);
  } else {
    g_string_append(text, "/>\n");
  }
}

typedef struct group {
  const karat_entry *first;
  int count;
} group;

// Such as "max_pool2d/f32/* exact". The id of a checked file has no type.
static char *group_name(const karat_entry *entry) {
  g_auto(GStrv) parts = g_strsplit(entry->id, "/", 3);
  const bool typed = entry->port[0] && g_strv_length(parts) == 3;
  g_autofree char *status = status_of(entry);
  return g_strdup_printf("%s/%s%s* %s%s", entry->op, typed ? parts[1] : "", typed ? "/" : "",
                         status, entry->fell_short ? ", not listed" : "");
}

typedef struct output {
  GString *text;
  const char *suite;
  counts *sums;
} output;

static gboolean append_group(void *name, void *value, void *context) {
  const group *cases = value;
  const output *to = context;
  g_autofree char *detail = g_strdup_printf("%d cases, from %s", cases->count, cases->first->id);
  append_case(to->text, cases->first, to->suite, name, detail, to->sums);
  return false;
}

static int compare_names(const void *a, const void *b, void *unused) {
  (void)unused;
  return strcmp(a, b);
}

static void append_cases(output to, const karat_report *report, const char *port) {
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  for (guint i = 0; i < report->entries->len; i++) {
    karat_entry *entry = &g_array_index(report->entries, karat_entry, i);
    if (entry->port == port) g_ptr_array_add(entries, entry);
  }
  g_autoptr(GTree) groups = g_tree_new_full(compare_names, NULL, g_free, g_free);
  for (guint i = 0, failures = 0; i < entries->len; i++) {
    const karat_entry *entry = entries->pdata[i];
    if (entries->len <= MOST_CASES_UNGROUPED ||
        (entry->fell_short && ++failures <= MOST_FAILURES_UNGROUPED)) {
      append_case(to.text, entry, to.suite, entry->id, NULL, to.sums);
      continue;
    }
    g_autofree char *name = group_name(entry);
    group *cases = g_tree_lookup(groups, name);
    if (!cases) {
      cases = g_memdup2(&(group){.first = entry}, sizeof *cases);
      g_tree_insert(groups, g_steal_pointer(&name), cases);
    }
    cases->count++;
  }
  g_tree_foreach(groups, append_group, &to);
}

static void append_properties(GString *text, const karat_report *report, const json_t *port) {
  const struct {
    const json_t *object;
    const char *key;
  } fields[] = {{report->head, "karat_version"},
                {report->head, "spec_version"},
                {report->head, "case_list"},
                {port, "digest"},
                {port, "device"},
                {port, "emulated"}};
  g_string_append(text, "    <properties>\n");
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    const json_t *value = json_object_get(fields[i].object, fields[i].key);
    g_autofree char *dumped = value ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
    if (value)
      karat_append_markup(text, "      <property name=\"%s\" value=\"%s\"/>\n", fields[i].key,
                          json_is_string(value) ? json_string_value(value) : dumped);
  }
  g_string_append(text, "    </properties>\n");
}

static void append_findings(GString *text, const karat_report *report, const char *port) {
  const json_t *all = json_object_get(report->head, "findings");
  g_autoptr(json_t) own = json_array();
  for (size_t i = 0; i < json_array_size(all); i++) {
    if (strcmp(karat_text_at(json_array_get(all, i), "port"), port) == 0)
      json_array_append(own, json_array_get(all, i));
  }
  g_autoptr(GString) plain = g_string_new(NULL);
  karat_write_findings(plain, own);
  g_autofree char *coverage = karat_coverage_text(karat_report_port(report, port));
  g_string_append(plain, coverage);
  if (plain->len) karat_append_markup(text, "    <system-out>%s</system-out>\n", plain->str);
}

static void append_suite(GString *text, const char *name, const GString *body, counts own,
                         counts *sums) {
  karat_append_markup(text, "  <testsuite name=\"%s\"", name);
  append_counts(text, own);
  g_string_append_printf(text, "%s  </testsuite>\n", body->str);
  *sums = (counts){sums->tests + own.tests, sums->failures + own.failures,
                   sums->errors + own.errors, sums->skipped + own.skipped};
}

// NULL stands for the files of `karat check`.
static void append_port(GString *text, const karat_report *report, const json_t *port,
                        counts *sums) {
  const char *name = g_intern_string(karat_text_at(port, "name")), *suite = port ? name : "check";
  g_autoptr(GString) body = g_string_new(NULL);
  counts own = {0};
  append_properties(body, report, port);
  if (json_object_get(port, "skipped")) {
    karat_append_markup(
        body, "    <testcase classname=\"%s\" name=\"all\"><skipped message=\"%s\"/></testcase>\n",
        suite, karat_text_at(port, "skipped"));
    own = (counts){.tests = 1, .skipped = 1};
  }
  append_cases((output){body, suite, &own}, report, name);
  append_findings(body, report, name);
  append_suite(text, suite, body, own, sums);
}

void karat_write_junit(GString *text, const karat_report *report) {
  const json_t *ports = json_object_get(report->head, "ports");
  g_autoptr(GString) suites = g_string_new(NULL);
  counts sums = {0};
  if (!ports) append_port(suites, report, NULL, &sums);
  for (size_t i = 0; i < json_array_size(ports); i++)
    append_port(suites, report, json_array_get(ports, i), &sums);
  // Or a run that was cut short would look like a pass.
  if (!karat_report_is_complete(report)) {
    g_autoptr(GString) body = g_string_new(NULL);
    const bool meant = karat_report_ran_out_of_time(report);
    g_string_append_printf(body, "    <testcase classname=\"karat\" name=\"complete\"><%s",
                           meant ? "skipped" : "error type=\"incomplete\"");
    karat_append_markup(body, " message=\"%s\"/></testcase>\n", karat_why_incomplete(report));
    append_suite(suites, "karat", body, (counts){.tests = 1, .errors = !meant, .skipped = meant},
                 &sums);
  }
  g_string_append(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"karat\"");
  append_counts(text, sums);
  g_string_append_printf(text, "%s</testsuites>\n", suites->str);
}
