// karat bench (docs/performance.md).
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "conformance/base/interrupt.h"
#include "conformance/base/text.h"
#include "conformance/bench/timing.h"
#include "conformance/bench/traffic.h"
#include "conformance/bench/workloads.h"
#include "conformance/driver/explain.h"
#include "tools/cli/chart.h"
#include "tools/cli/options.h"
#include "tools/report/report.h"

typedef struct bench {
  const karat_options *options;
  GArray *timed_ports;
  karat_report *report;
  GArray *points;  // For the chart.
  int timed, short_of_level;
} bench;

static GArray *choose_workloads(const karat_choice *choice, GError **error) {
  g_autoptr(GArray) all = karat_list_benchmarks(choice->calls);
  for (char **filter = choice->filters; filter && *filter; filter++) {
    guint i = 0;
    while (i < all->len && fnmatch(*filter, g_array_index(all, karat_case, i).id, 0) != 0) i++;
    if (i < all->len) continue;
    (void)KARAT_FAIL(error, "no workload matches the filter '%s'; `karat bench --list` shows them",
                     *filter);
    return NULL;
  }
  for (guint i = all->len; i-- > 0;) {
    const char *id = g_array_index(all, karat_case, i).id;
    if ((choice->filters && !karat_matches_any(choice->filters, id)) ||
        karat_matches_any(choice->excluded, id) ||
        (choice->only_own && !choice->calls && !g_str_has_prefix(id, KARAT_USER_PREFIX)))
      g_array_remove_index(all, i);
  }
  return all->len > 0 || KARAT_FAIL(error, "--exclude leaves no workload") ? g_steal_pointer(&all)
                                                                           : NULL;
}

static void clear_timed_port(void *pointer) {
  karat_timed_port *timed = pointer;
  g_free((char *)timed->name);
  karat_outcome_clear(&timed->outcome);
  karat_session_close(timed->session);
}

// Two builds of one port must be told apart.
static char *name_for(const bench *run, const karat_port_info *port) {
  int number = 1;
  for (guint i = 0; i < run->timed_ports->len; i++)
    number +=
        strcmp(
            karat_session_port(g_array_index(run->timed_ports, karat_timed_port, i).session)->name,
            port->name) == 0;
  g_autofree char *name = karat_printable(port->name);
  return number == 1 ? g_steal_pointer(&name) : g_strdup_printf("%s#%d", name, number);
}

// A port that the user named must be timed. A built-in one or a peer is skipped if this machine
// cannot run it.
typedef enum role { NAMED, BUILT_IN, PEER } role;

static bool enter(bench *run, const char *port, role as, GError **error) {
  const karat_options *options = run->options;
  const karat_target target = {port, options->config.worker, options->config.launcher};
  g_autoptr(karat_session) session =
      karat_session_open(&target, (karat_settings){.timeout = options->config.timeout}, error);
  const karat_port_info *info = session ? karat_session_port(session) : NULL;
  if (info && info->device.emulated && !options->dry_run)
    (void)KARAT_UNAVAILABLE(error, "it is emulated, so its times would be no speeds");
  if (!info || *error) {
    g_prefix_error(error, "%s: ", port ? port : options->config.worker);
    if (as == NAMED || !g_error_matches(*error, KARAT_ERROR, KARAT_ERROR_UNAVAILABLE)) return false;
    g_autofree char *reason = karat_printable((*error)->message);
    printf("skipped %s\n", reason);
    g_clear_error(error);
    return true;
  }
  const karat_timed_port timed = {name_for(run, info), g_steal_pointer(&session),
                                  .peer = as == PEER};
  g_array_append_val(run->timed_ports, timed);
  g_autofree char *device = karat_printable(info->device.name);
  printf("%s: on %s\n", timed.name, device);
  json_array_append_new(json_object_get(run->report->head, "ports"),
                        json_pack("{ss ss}", "name", timed.name, "device", device));
  return true;
}

static bool enter_ports(bench *run, GError **error) {
  const karat_options *options = run->options;
  // For the ports that size a pool as they load.
  g_autofree char *threads = g_strdup_printf("%d", options->threads);
  g_setenv("OMP_NUM_THREADS", threads, true);
  const bool named = options->arguments[0];
  if (!named && options->config.worker) {
    (void)enter(run, NULL, NAMED, error);
  } else {
    g_auto(GStrv) ports = named ? g_strdupv(options->arguments) : karat_builtin_ports(error);
    for (char **port = ports; port && *port && !*error; port++)
      (void)enter(run, *port, named ? NAMED : BUILT_IN, error);
  }
  if (!*error && run->timed_ports->len == 0) return KARAT_FAIL(error, "no port can be timed here");
  for (char **peer = options->peers; peer && *peer && !*error; peer++)
    (void)enter(run, *peer, PEER, error);
  return !*error;
}

static const karat_timed_port *fastest_other(const bench *run, const karat_timed_port *self) {
  const karat_timed_port *best = NULL;
  for (guint i = 0; i < run->timed_ports->len; i++) {
    const karat_timed_port *each = &g_array_index(run->timed_ports, karat_timed_port, i);
    if (each != self && each->times.rounds > 0 &&
        (!best || each->times.median < best->times.median))
      best = each;
  }
  return best;
}

// `bytes` is 0 for a view.
static void print_times(const char *name, const karat_times *times, size_t bytes) {
  printf("  %-14s %11.2f us  +-%3.0f%%", name, 1e6 * times->median,
         50 * (times->high - times->low) / times->median);
  if (bytes > 0) printf(" %8.2f GB/s", 1e-9 * (double)bytes / times->median);
}

static void record_time(bench *run, const karat_case *workload, const karat_timed_port *timed,
                        size_t bytes, const karat_times *limit, json_t *entry) {
  const karat_times *times = &timed->times;
  print_times(timed->name, times, bytes);
  json_object_update_new(
      entry,
      json_pack("{sf sf sf sf sf si sI ss}", "seconds", times->median, "low", times->low, "high",
                times->high, "least", times->least, "most", times->most, "rounds", times->rounds,
                "bytes", (json_int_t)bytes, "clock", times->port_timed ? "port" : "worker"));
  if (limit->rounds > 0 && !karat_session_port(timed->session)->owns_memory) {
    printf("  %5.2fx the limit", limit->median / times->median);
    json_object_set_new(entry, "to_memory_limit", json_real(limit->median / times->median));
  }
  const karat_timed_port *other = fastest_other(run, timed);
  if (other) {
    const karat_point point = {workload, other->times.median / times->median};
    printf("  %6.2fx %s", point.ratio, other->name);
    json_object_update_new(
        entry, json_pack("{ss sf}", "fastest_other", other->name, "to_fastest_other", point.ratio));
    // A view against a copy is no matter of speed.
    if (timed == (const void *)run->timed_ports->data && bytes > 0)
      g_array_append_val(run->points, point);
  }
}

static void record(bench *run, const karat_case *workload, const karat_times *limit) {
  karat_call planned = workload->call;
  (void)karat_plan(&planned);
  const size_t bytes = planned.view >= 0 ? 0 : karat_bytes_moved(&planned);
  printf("\n%s\n", workload->id);
  for (guint i = 0; i < run->timed_ports->len; i++) {
    const karat_timed_port *each = &g_array_index(run->timed_ports, karat_timed_port, i);
    const karat_verdict *verdict = &each->outcome.verdict;
    json_t *entry =
        karat_report_entry(workload->id, karat_ops[planned.op].name, verdict, each->level);
    json_object_update_new(entry, json_pack("{ss ss si}", "benchmark", workload->id, "port",
                                            each->name, "threads", workload->threads));
    json_object_del(entry, "id");
    if (karat_is_still_running(each)) {
      json_object_del(entry, "detail");
      if (each->peer) json_object_set_new(entry, "status", json_string("unjudged"));
      if (run->options->dry_run) {
        printf("  %-14s ran", each->name);
      } else {
        record_time(run, workload, each, bytes, limit, entry);
      }
      printf("%s\n", each->peer                              ? "  (unjudged)"
                     : verdict->grade == KARAT_GRADE_BOUNDED ? "  (bounded)"
                                                             : "");
      karat_report_add(run->report, entry);
      run->timed++;
      continue;
    }
    json_array_append_new(json_object_get(run->report->head, "untimed"), entry);
    if (each->peer && verdict->why == KARAT_WHY_DECLINED)
      printf("  %-14s not timed: %s\n", each->name, karat_text_at(entry, "detail"));
    if (verdict->grade == KARAT_GRADE_UNSUPPORTED) continue;
    g_autoptr(GString) text = g_string_new(NULL);
    karat_explain_verdict(text, workload->id, each->name, verdict);
    printf("%s", text->str);
    run->short_of_level++;
  }
  if (limit->rounds > 0) {
    print_times(karat_bytes_read(&planned) > 0 ? "limit: memcpy" : "limit: memset", limit, bytes);
    printf("\n");
  }
  (void)fflush(stdout);
}

static int time_all(bench *run, GArray *workloads, GError **error) {
  const karat_options *options = run->options;
  for (guint i = 0; i < workloads->len; i++) {
    karat_case *workload = &g_array_index(workloads, karat_case, i);
    workload->threads = (uint8_t)options->threads;
    karat_times limit;
    if (!karat_time_ports(workload, (karat_timed_port *)run->timed_ports->data,
                          (int)run->timed_ports->len,
                          options->config.has_level ? &options->config.level : NULL,
                          options->dry_run, &limit, error))
      return KARAT_EXIT_TROUBLE;
    record(run, workload, &limit);
  }
  if (run->timed + run->short_of_level == 0)
    (void)KARAT_FAIL(error, "no port supports any of the chosen workloads");
  if (!*error)
    printf("\n%s: %d %s, %d fell short\n", run->short_of_level ? "FAILED" : "PASSED", run->timed,
           options->dry_run ? "ran" : "timed", run->short_of_level);
  if (!*error && options->chart)
    (void)karat_draw_chart(options->chart,
                           g_array_index(run->timed_ports, karat_timed_port, 0).name,
                           options->threads, run->points, error);
  return *error                ? KARAT_EXIT_TROUBLE
         : run->short_of_level ? KARAT_EXIT_FELL_SHORT
                               : KARAT_EXIT_PASSED;
}

int karat_bench(const karat_options *options, GError **error) {
  g_autoptr(GArray) workloads = choose_workloads(&options->config.choice, error);
  if (!workloads) return KARAT_EXIT_TROUBLE;
  for (guint i = 0; options->list && i < workloads->len; i++)
    printf("%s\n", g_array_index(workloads, karat_case, i).id);
  if (options->list) return KARAT_EXIT_PASSED;

  g_auto(karat_report) report = {0};
  if (!karat_report_begin(&report, options->files, "bench", error) ||
      !karat_can_write("--chart", options->chart, KARAT_CHART_PATTERN, error))
    return KARAT_EXIT_TROUBLE;
  karat_defer_interrupts();
  report.array = "results";
  json_object_update_new(report.head, json_pack("{s[] s[]}", "ports", "untimed"));
  g_autoptr(GArray) timed_ports = g_array_new(false, false, sizeof(karat_timed_port));
  g_autoptr(GArray) points = g_array_new(false, false, sizeof(karat_point));
  g_array_set_clear_func(timed_ports, clear_timed_port);
  bench run = {options, timed_ports, &report, points, 0, 0};
  const bool ready =
      enter_ports(&run, error) && (!options->chart || timed_ports->len > 1 ||
                                   KARAT_FAIL(error, "--chart needs two ports or more"));
  return karat_report_finish(&report, ready ? time_all(&run, workloads, error) : KARAT_EXIT_TROUBLE,
                             error);
}
