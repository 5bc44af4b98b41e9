#include "conformance/run/run.h"

#include <string.h>

#include "conformance/diagnosis/reproducer.h"
#include "conformance/run/port_run.h"
#include "conformance/run/repeat.h"
#include "conformance/suite/kept_results.h"

typedef struct runner {
  const karat_run_config *config;
  const karat_run_observer *observer;
  karat_run_record *record;
  GError **error;
} runner;

static gboolean has_name(const void *totals, const void *name) {
  return strcmp(((const karat_port_totals *)totals)->name, name) == 0;
}

// Two builds of one port may be compared in a run, and must be told apart.
static karat_port_totals *add_totals(runner *work, const char *name) {
  g_autofree char *unique = g_strdup(name);
  for (int number = 2;
       g_ptr_array_find_with_equal_func(work->record->totals, unique, has_name, NULL); number++) {
    g_free(unique);
    unique = g_strdup_printf("%s#%d", name, number);
  }
  karat_port_totals *totals = karat_port_totals_new(unique);
  g_ptr_array_add(work->record->totals, totals);
  return totals;
}

static bool is_among(char **names, const char *name) {
  return names && name && g_strv_contains((const char *const *)names, name);
}

static void write_reproducers(const runner *work, const karat_finding *finding,
                              const karat_target *target) {
  const size_t number = json_array_size(json_object_get(work->record->head, "findings"));
  const char *rule = karat_text_at(finding->json, "rule");
  g_autofree char *name =
      g_strdup_printf("%zu-%s", number,
                      rule[0] ? rule : karat_grade_names[finding->example->outcome.verdict.grade]);
  g_autofree char *stem = g_build_filename(work->config->reproducers, name, NULL);
  if (!*work->error)
    (void)karat_write_reproducers(finding, stem, !karat_target_is_python(target), work->error);
}

// After an error the port is left alone, and the findings rest on the cases that finished.
static void diagnose(const runner *work, const karat_port_run *run) {
  g_autofree char *command = karat_port_command(work->config, run->target.port);
  g_autofree char *whole_command = karat_whole_command(work->config, command);
  const karat_inquiry inquiry = {
      .port = run->recorder->totals->name,
      .session = *work->error || work->config->no_diagnosis ? NULL : run->sessions->pdata[0],
      .command = command,
      .whole_command = whole_command,
      .unmatched = work->config->no_diagnosis,
      .waive = karat_recorder_waive,
      .context = run->recorder};
  g_autoptr(GArray) findings = karat_findings_of(run->recorder->results, &inquiry);
  g_autoptr(json_t) own = json_array();
  for (guint i = 0; i < findings->len; i++) {
    const karat_finding *finding = &g_array_index(findings, karat_finding, i);
    json_array_append(own, finding->json);
    json_array_append(json_object_get(work->record->head, "findings"), finding->json);
    if (work->config->reproducers) write_reproducers(work, finding, &run->target);
  }
  if (work->observer->diagnosed) work->observer->diagnosed(work->observer->context, own);
}

static void close_session(void *session) { karat_session_close(session); }

// A worker that is started again loads the file again.
static void check_digest(const runner *work, karat_port_totals *totals, karat_session *session) {
  g_autofree char *digest = totals->digest && !*work->error ? karat_session_digest(session) : NULL;
  if (!digest || strcmp(digest, totals->digest) == 0) return;
  g_clear_pointer(&totals->digest, g_free);
  (void)KARAT_FAIL(work->error, "its file changed while it was being tested");
}

// `info` is NULL if the port was skipped.
static void end_port(const runner *work, const karat_port_totals *totals,
                     const karat_port_info *info) {
  json_t *port = karat_port_totals_json(totals, info);
  if (info && work->config->within > 0)
    json_object_set_new(port, "not_reached", json_integer(totals->ranked - totals->reached));
  json_array_append_new(json_object_get(work->record->head, "ports"), port);
  if (work->observer->port_ended) work->observer->port_ended(work->observer->context, totals);
}

// Takes the session over.
static bool run_session(runner *work, karat_session *session, karat_target target,
                        karat_settings settings, bool named) {
  const karat_port_info *info = karat_session_port(session);
  const karat_run_observer *observer = work->observer;
  karat_run_record *record = work->record;
  karat_port_totals *totals = add_totals(work, info->name);
  totals->named = named;
  g_autoptr(GPtrArray) sessions = g_ptr_array_new_with_free_func(close_session);
  g_auto(karat_recorder) recorder = karat_recorder_new(totals, record->entries);
  g_autoptr(GPtrArray) waivers =
      karat_waivers_for(record->waivers, karat_target_adapter(&target), info->name);
  g_ptr_array_add(sessions, session);
  karat_port_run run = {work->config,         observer, target, settings, sessions, waivers,
                        .recorder = &recorder};

  if (observer->port_started) observer->port_started(observer->context, totals, info);
  if (record->entries) totals->digest = karat_session_digest(session);
  (void)karat_run_port(&run, work->error);
  if (observer->cases_ended) observer->cases_ended(observer->context);
  check_digest(work, totals, session);
  if (run.stopped || totals->reached < totals->ranked ||
      totals->total.unsupported[KARAT_WHY_NOT_RUN] > 0)
    json_object_set_new(record->head, "complete", json_false());
  for (guint i = 0; i < sessions->len; i++)
    totals->drops += karat_session_drops(sessions->pdata[i]);
  diagnose(work, &run);
  end_port(work, totals, info);
  return !*work->error &&
         (karat_tally_ran(&totals->total) > 0 || !is_among(work->config->required, target.port) ||
          KARAT_FAIL(work->error, "it is required, and supports none of the chosen cases"));
}

// A port that the user named must run. Any other is skipped if this machine lacks what it needs.
static bool run_port(runner *work, const char *port, bool named) {
  const karat_target target = {port, work->config->worker, work->config->launcher};
  const karat_adapter *adapter = karat_target_adapter(&target);
  if (adapter && !karat_waivers_add_adapter(work->record->waivers, adapter, work->error))
    return false;
  g_auto(GStrv) thorough = karat_thorough_patterns(work->record->waivers);
  const karat_settings settings = {work->config->timeout, work->config->no_guard_pages,
                                   work->config->memory * 1e9, thorough};
  karat_session *session = karat_session_open(&target, settings, work->error);
  if (session && run_session(work, session, target, settings, named)) return true;
  if (session || named || !g_error_matches(*work->error, KARAT_ERROR, KARAT_ERROR_UNAVAILABLE)) {
    g_prefix_error(work->error, "%s: ", port ? port : work->config->worker);
    return false;
  }
  karat_port_totals *totals = add_totals(work, port);
  totals->skipped = g_strdup((*work->error)->message);
  g_clear_error(work->error);
  end_port(work, totals, NULL);
  return true;
}

static bool run_ports(runner *work) {
  const karat_run_config *config = work->config;
  const bool none_named = !config->ports[0];
  if (none_named && config->worker && !config->required) return run_port(work, NULL, true);
  g_auto(GStrv) ports =
      none_named && !config->worker ? karat_builtin_ports(work->error) : g_strdupv(config->ports);
  if (!ports) return false;
  if (g_strv_length(ports) + (config->required ? g_strv_length(config->required) : 0) > 1)
    karat_keep_results();
  for (char **port = config->required; port && *port; port++) {
    if (!is_among(ports, *port) && !run_port(work, *port, true)) return false;
  }
  for (char **port = ports; *port; port++) {
    if (!run_port(work, *port, !none_named || is_among(config->required, *port))) return false;
  }
  return true;
}

bool karat_run_suite(const karat_run_config *config, const karat_run_observer *observer,
                     karat_run_record *record, GError **error) {
  json_object_update_new(record->head, json_pack("{s[] s[]}", "ports", "findings"));
  return run_ports(&(runner){config, observer, record, error});
}
