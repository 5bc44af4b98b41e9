// Shards of a run, or runs of different ports on the same cases, as one report.
#include <string.h>

#include "conformance/base/text.h"
#include "conformance/run/coverage.h"
#include "tools/report/stored.h"
#include "tools/report/summary.h"

static const char *first_difference(const json_t *a, const json_t *b, const char *const *keys) {
  for (; *keys; keys++) {
    const json_t *ours = json_object_get(a, *keys), *theirs = json_object_get(b, *keys);
    if ((ours || theirs) && !json_equal(ours, theirs)) return *keys;
  }
  return NULL;
}

static void add_number(json_t *sum, const json_t *more, const char *key) {
  const uint64_t total = (uint64_t)karat_number_at(sum, key) + (uint64_t)karat_number_at(more, key);
  json_object_set_new(sum, key, json_integer((json_int_t)total));
}

static bool holds(const json_t *array, const json_t *value) {
  size_t i = 0;
  while (i < json_array_size(array) && !json_equal(json_array_get(array, i), value)) i++;
  return i < json_array_size(array);
}

static void unite(json_t *array, const json_t *more) {
  for (size_t i = 0; i < json_array_size(more); i++) {
    if (!holds(array, json_array_get(more, i))) json_array_append(array, json_array_get(more, i));
  }
}

static bool merge_ports(karat_report *merged, const karat_report *part, GError **error) {
  static const char *const bound[] = {"skipped",  "digest",      "kernels", "device",
                                      "emulated", "owns_memory", NULL};
  const json_t *ports = json_object_get(part->head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++) {
    const json_t *port = json_array_get(ports, i);
    const char *name = karat_text_at(port, "name");
    json_t *known = karat_report_port(merged, name);
    const char *differs = known ? first_difference(known, port, bound) : NULL;
    if (differs)
      return KARAT_FAIL(error, "its port %s has another `%s` than in the reports before it", name,
                        differs);
    if (!known) {
      json_array_append_new(json_object_get(merged->head, "ports"), json_deep_copy(port));
      continue;
    }
    if (!json_object_get(port, "operations")) json_object_del(known, "operations");
    if (json_object_get(known, "operations"))
      karat_add_counts(json_object_get(known, "operations"), json_object_get(port, "operations"));
    unite(json_object_get(known, "untested_rules"), json_object_get(port, "untested_rules"));
    if (json_object_get(port, "lost_connections")) add_number(known, port, "lost_connections");
    if (json_object_get(port, "not_reached")) add_number(known, port, "not_reached");
  }
  return true;
}

static const char *convention_of(const json_t *finding) {
  const json_t *first = json_array_get(json_object_get(finding, "matches"), 0);
  return strcmp(karat_text_at(first, "kind"), "convention") == 0 ? karat_text_at(first, "name")
                                                                 : "";
}

static bool is_inexact(const json_t *finding) {
  return strcmp(karat_text_at(json_object_get(finding, "case"), "status"), "bounded") == 0;
}

static bool are_one_finding(const json_t *a, const json_t *b) {
  return !first_difference(a, b, (const char *[]){"port", "rule", NULL}) &&
         strcmp(convention_of(a), convention_of(b)) == 0 && is_inexact(a) == is_inexact(b) &&
         karat_gist_of(karat_text_at(a, "exception")) ==
             karat_gist_of(karat_text_at(b, "exception")) &&
         (karat_text_at(a, "rule")[0] ||
          !first_difference(json_object_get(a, "case"), json_object_get(b, "case"),
                            (const char *[]){"status", NULL}));
}

// As in a run, what no convention explains comes first, and what is only inexact last.
static void put_worst_first(json_t *findings) {
  g_autoptr(json_t) all = json_copy(findings);
  json_array_clear(findings);
  for (int mildness = 0; mildness <= 2; mildness++) {
    for (size_t i = 0; i < json_array_size(all); i++) {
      json_t *finding = json_array_get(all, i);
      if (mildness == (is_inexact(finding) ? 2 : convention_of(finding)[0] != 0))
        json_array_append(findings, finding);
    }
  }
}

static void keep_common_matches(json_t *matches, const json_t *theirs) {
  for (size_t i = json_array_size(matches); i-- > 0;) {
    json_t *match = json_array_get(matches, i);
    size_t j = 0;
    while (j < json_array_size(theirs) &&
           first_difference(match, json_array_get(theirs, j), (const char *[]){"name", NULL}))
      j++;
    if (j < json_array_size(theirs)) {
      add_number(match, json_array_get(theirs, j), "cases");
    } else {
      json_array_remove(matches, i);
    }
  }
}

// What both say of their failures holds of all of them.
static void merge_finding(json_t *known, const json_t *finding) {
  json_t *shared = json_object_get(known, "shared");
  add_number(known, finding, "count");
  unite(json_object_get(known, "ops"), json_object_get(finding, "ops"));
  for (size_t i = json_array_size(shared); i-- > 0;) {
    if (!holds(json_object_get(finding, "shared"), json_array_get(shared, i)))
      json_array_remove(shared, i);
  }
  keep_common_matches(json_object_get(known, "matches"), json_object_get(finding, "matches"));
  json_object_del(known, "always");
  if (karat_number_at(json_object_get(finding, "case"), "elements") >=
      karat_number_at(json_object_get(known, "case"), "elements"))
    return;
  const char *const of_case[] = {"case", "repeat", "files", "reason", "also"};
  for (size_t i = 0; i < G_N_ELEMENTS(of_case); i++) {
    json_object_del(known, of_case[i]);
    json_object_set(known, of_case[i], json_object_get(finding, of_case[i]));
  }
}

static void merge_findings(json_t *findings, const json_t *more) {
  for (size_t i = 0; i < json_array_size(more); i++) {
    const json_t *finding = json_array_get(more, i);
    size_t place = 0;
    while (place < json_array_size(findings) &&
           !are_one_finding(json_array_get(findings, place), finding))
      place++;
    if (place == json_array_size(findings)) {
      json_array_append_new(findings, json_deep_copy(finding));
    } else {
      merge_finding(json_array_get(findings, place), finding);
    }
  }
}

// The user's own, or those that came with a library.
static json_t *waivers_from(const json_t *waivers, const char *library) {
  json_t *chosen = json_array();
  for (size_t i = 0; i < json_array_size(waivers); i++) {
    json_t *waiver = json_array_get(waivers, i);
    if (strcmp(karat_text_at(waiver, "library"), library) == 0) json_array_append(chosen, waiver);
  }
  return chosen;
}

static bool merge_waivers_from(const char *library, json_t *all, const json_t *all_more) {
  static const char *const stated[] = {"cases",  "reason",  "port",    "rule",
                                       "status", "matches", "expires", NULL};
  g_autoptr(json_t) waivers = waivers_from(all, library), more = waivers_from(all_more, library);
  if (json_array_size(waivers) == 0) {
    g_autoptr(json_t) copies = json_deep_copy(more);
    return json_array_extend(all, copies) == 0;
  }
  bool same = json_array_size(waivers) == json_array_size(more);
  for (size_t i = 0; same && i < json_array_size(more); i++) {
    json_t *known = json_array_get(waivers, i);
    const json_t *waiver = json_array_get(more, i);
    same = !first_difference(known, waiver, stated);
    add_number(known, waiver, "waived");
    if (strcmp(karat_text_at(known, "state"), "unmet") == 0 ||
        strcmp(karat_text_at(waiver, "state"), "used") == 0)
      json_object_set(known, "state", json_object_get(waiver, "state"));
  }
  return same;
}

static bool merge_waivers(json_t *waivers, const json_t *more, GError **error) {
  // Those of one file stand together.
  const char *library = NULL;
  for (size_t i = 0; i < json_array_size(more); i++) {
    const char *next = karat_text_at(json_array_get(more, i), "library");
    if (g_strcmp0(next, library) == 0) continue;
    library = next;
    if (!merge_waivers_from(library, waivers, more))
      return KARAT_FAIL(error, "it was run with other waivers than the reports before it");
  }
  return true;
}

static bool has_own_waivers(const karat_report *report) {
  g_autoptr(json_t) own = waivers_from(json_object_get(report->head, "waivers"), "");
  return json_array_size(own) > 0;
}

// It has all of its cases, though that may be none.
static bool is_idle_shard(const karat_report *part) {
  return json_object_get(part->head, "shard") &&
         g_str_has_prefix(karat_text_at(part->head, "error"), KARAT_NO_CASE_RAN);
}

static bool share_a_port(const karat_report *a, const karat_report *b) {
  const json_t *ports = json_object_get(a->head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++) {
    if (karat_report_port(b, karat_text_at(json_array_get(ports, i), "name"))) return true;
  }
  return false;
}

// One that ended early may not have come to list them.
static bool check_waivers(const karat_report *parts, char **paths, GError **error) {
  for (guint with = 0; paths[with]; with++) {
    for (guint i = 0; paths[i] && has_own_waivers(&parts[with]); i++) {
      if (!has_own_waivers(&parts[i]) && !json_object_get(parts[i].head, "error") &&
          share_a_port(&parts[with], &parts[i]))
        return KARAT_FAIL(error, "%s was run with waivers, and %s without", paths[with], paths[i]);
    }
  }
  return true;
}

static bool merge_part(karat_report *merged, karat_report *part, bool is_first, GError **error) {
  static const char *const common[] = {
      "command",   "spec_version", "depth",  "filters", "excluded",  "level", "guard_pages",
      "fail_fast", "fresh",        "within", "calls",   "case_list", NULL};
  json_t *head = merged->head, *waivers = json_object_get(part->head, "waivers");
  if (strcmp(karat_text_at(part->head, "command"), "run") != 0)
    return KARAT_FAIL(error, "only reports of `karat run` can be merged");
  if (!karat_report_is_intact(part))
    return KARAT_FAIL(error, "it has been changed since it was written");
  // A seal must not come to vouch for results that had none.
  if (!json_object_get(part->head, "seal")) json_object_set_new(head, "unsealed", json_true());
  for (const char *const *key = common; is_first && *key; key++)
    json_object_set(head, *key, json_object_get(part->head, *key));
  const char *differs = first_difference(head, part->head, common);
  if (differs) return KARAT_FAIL(error, "it has another `%s` than the reports before it", differs);
  if (waivers && !json_object_get(head, "waivers")) {
    json_object_set_new(head, "waivers", json_deep_copy(waivers));
  } else if (waivers && !merge_waivers(json_object_get(head, "waivers"), waivers, error)) {
    return false;
  }
  merge_findings(json_object_get(head, "findings"), json_object_get(part->head, "findings"));
  return merge_ports(merged, part, error);
}

// A rule is untested if no part tested it. One that names it in a case that ran may not have.
static void settle_untested(json_t *port, const karat_report *parts, guint count) {
  const char *name = karat_text_at(port, "name");
  json_t *untested = json_object_get(port, "untested_rules");
  for (const karat_report *part = parts; part < parts + count; part++) {
    g_auto(karat_summary) summary = karat_summarise(part, name);
    const json_t *theirs = json_object_get(karat_report_port(part, name), "untested_rules");
    for (size_t i = json_array_size(untested); i-- > 0;) {
      const json_t *rule = json_array_get(untested, i);
      if (json_is_string(rule) && !holds(theirs, rule) &&
          g_hash_table_contains(summary.rules, json_string_value(rule)))
        json_array_remove(untested, i);
    }
  }
}

static bool take_cases(karat_report *merged, karat_report *parts, char **paths, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint part = 0; paths[part]; part++) {
    for (guint i = 0; i < parts[part].entries->len; i++) {
      karat_entry *entry = &g_array_index(parts[part].entries, karat_entry, i);
      if (!g_hash_table_add(seen, g_strconcat(entry->id, "\n", entry->port, NULL)))
        return KARAT_FAIL(error, "%s: an earlier report has the case %s of %s too", paths[part],
                          entry->id, entry->port);
      entry->order = merged->entries->len;
      g_array_append_vals(merged->entries, entry, 1);
      entry->id = entry->text = NULL;
    }
  }
  return true;
}

static void count_findings(json_t *findings, const char *port, const karat_summary *summary) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *finding = json_array_get(findings, i);
    if (strcmp(karat_text_at(finding, "port"), port) != 0) continue;
    json_int_t ran = 0;
    for (karat_op op = 0; op < karat_op_count(); op++) {
      g_autoptr(json_t) name = json_string(karat_ops[op].name);
      if (holds(json_object_get(finding, "ops"), name)) ran += summary->ran[op];
    }
    json_object_set_new(finding, "of", json_integer(ran));
  }
}

static int conclude(karat_report *merged, const char *unfinished, GError **error) {
  const json_t *ports = json_object_get(merged->head, "ports"),
               *wanted = json_object_get(merged->head, "case_list");
  int64_t ran = 0, short_of_level = 0;
  const char *idle = NULL, *unjudged = NULL;
  if (unfinished) (void)KARAT_FAIL(error, "%s is incomplete", unfinished);
  for (size_t i = 0; i < json_array_size(ports); i++) {
    json_t *port = json_array_get(ports, i);
    const char *name = karat_text_at(port, "name");
    if (json_object_get(port, "skipped")) continue;
    g_auto(karat_summary) summary = karat_summarise(merged, name);
    g_autoptr(json_t) present = karat_case_list_of(summary.ids);
    json_object_set_new(port, "counts", karat_tally_json(&summary.total));
    count_findings(json_object_get(merged->head, "findings"), name, &summary);
    ran += karat_tally_ran(&summary.total);
    short_of_level += summary.total.short_of_level;
    if (wanted && !*error && !json_equal(present, wanted))
      (void)KARAT_FAIL(error, "%s has %u of the %" JSON_INTEGER_FORMAT " cases: a shard is missing",
                       name, summary.ids->len, karat_number_at(wanted, "count"));
    if (json_is_true(json_object_get(port, "named")) &&
        karat_computed_nothing(json_object_get(port, "operations"), &summary.total))
      idle = name;
    if (!unjudged) unjudged = karat_mostly_unjudged(json_object_get(port, "operations"));
  }
  if (ran == 0 && !*error) (void)KARAT_FAIL(error, "no case ran in any of the reports");
  if (unjudged && !short_of_level && !*error) (void)KARAT_FAIL(error, KARAT_TOO_WIDE, unjudged);
  if (idle && !*error)
    (void)KARAT_FAIL(error, "%s computed no element in any of the reports", idle);
  return *error ? KARAT_EXIT_TROUBLE : short_of_level ? KARAT_EXIT_FELL_SHORT : KARAT_EXIT_PASSED;
}

// As in `merge --json *.json`, where the first shard would be taken for the result's name.
static bool check_replaced(const karat_report *merged, GError **error) {
  g_auto(karat_report) earlier = {0};
  const char *path = merged->files.json;
  if (!karat_has_contents(path)) return true;
  bool is_part = !karat_report_read(&earlier, path, NULL) || json_object_get(earlier.head, "shard");
  const json_t *ports = json_object_get(earlier.head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++)
    is_part |= !karat_report_port(merged, karat_text_at(json_array_get(ports, i), "name"));
  return (ports && !is_part) ||
         KARAT_FAIL(error,
                    "--json would replace %s, which has results of its own; name another file",
                    path);
}

int karat_report_merge(karat_report *merged, karat_report *parts, char **paths, GError **error) {
  const char *unfinished = NULL;
  json_object_update_new(merged->head, json_pack("{s[] s[]}", "ports", "findings"));
  for (guint i = 0; paths[i]; i++) {
    if (!karat_report_is_complete(&parts[i]) && !is_idle_shard(&parts[i])) unfinished = paths[i];
    if (merge_part(merged, &parts[i], i == 0, error)) continue;
    g_prefix_error(error, "%s: ", paths[i]);
    return KARAT_EXIT_TROUBLE;
  }
  const json_t *ports = json_object_get(merged->head, "ports");
  for (size_t i = 0; i < json_array_size(ports); i++)
    settle_untested(json_array_get(ports, i), parts, g_strv_length(paths));
  // Reports that do not belong together leave no file behind. A missing shard does.
  if (!check_waivers(parts, paths, error) || !take_cases(merged, parts, paths, error) ||
      !check_replaced(merged, error))
    return KARAT_EXIT_TROUBLE;
  put_worst_first(json_object_get(merged->head, "findings"));
  return karat_report_finish(merged, conclude(merged, unfinished, error), error);
}
