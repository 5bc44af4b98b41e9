// Verifies and times the CUDA port on each workload, and holds it to its targets (docs/ports.md).
#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#include "accelerated/cuda/cuda.h"
#include "conformance/cuda/contest.h"
#include "conformance/cuda/staging.h"

#define FORMAT_VERSION 1
#define ROUNDS 15

typedef struct bench {
  karat_device device;
  json_t *results;
  int failed, met, missed, untested;
} bench;

static json_t *add_result(bench *run, const karat_workload *workload, const char *port) {
  json_t *result = json_pack("{ss ss ss si sI}", "benchmark", workload->name, "op",
                             karat_ops[workload->call.op].name, "port", port, "threads", 1, "bytes",
                             (json_int_t)karat_bytes_moved(&workload->call));
  json_array_append_new(run->results, result);
  return result;
}

// A simulator's times are no speeds, so they are neither printed nor kept.
static void record(bench *run, const karat_workload *workload, const karat_timing *timing,
                   const karat_timing *ours) {
  json_t *result = add_result(run, workload, timing->contender);
  if (timing->note[0] || run->device.emulated) {
    const char *note = timing->note[0] ? timing->note : "ran, but not on a GPU";
    json_object_set_new(result, "note", json_string(note));
    printf("  %-12s %s\n", timing->contender, note);
    return;
  }
  json_object_update_new(result, json_pack("{sf sf sf}", "seconds", timing->median, "least",
                                           timing->least, "most", timing->most));
  printf("  %-12s %8.1f us (%.1f to %.1f) %6.0f GB/s", timing->contender, timing->median * 1e6,
         timing->least * 1e6, timing->most * 1e6,
         (double)karat_bytes_moved(&workload->call) / timing->median / 1e9);
  if (timing != ours && !ours->note[0])
    printf("   cuda is %.2fx as fast", timing->median / ours->median);
  printf("\n");
}

static void judge(bench *run, const karat_workload *workload, const karat_timing *ours,
                  const karat_timing *peer) {
  if (workload->target == 0) return;
  const bool timed = !run->device.emulated && !ours->note[0] && !peer->note[0];
  const bool met = timed && peer->median >= workload->target * ours->median;
  *(!timed ? &run->untested : met ? &run->met : &run->missed) += 1;
  printf("  target       %.1fx: %s\n", workload->target,
         !timed ? "not tested"
         : met  ? "met"
                : "MISSED");
}

static void run_workload(bench *run, const karat_workload *workload) {
  g_autofree karat_staged *staged = g_new(karat_staged, 1);
  karat_call *call = &staged->device;
  printf("%s\n", workload->name);
  if (karat_stage(workload, staged) && karat_verify(staged, karat_cuda_run) == KARAT_OK &&
      (!karat_is_fill(call) || karat_verify(staged, karat_cuda_run_scalar) == KARAT_OK)) {
    const karat_contest contest =
        karat_time_contest(call, workload->peer, run->device.emulated ? 1 : ROUNDS);
    for (int i = 0; i < contest.count; i++)
      record(run, workload, &contest.timings[i], contest.timings);
    judge(run, workload, contest.timings, &contest.timings[contest.count - 1]);
    run->failed += contest.timings[0].note[0] != '\0';
  } else {
    printf("  FAILED: %s\n", call->note);
    json_object_set_new(add_result(run, workload, "cuda"), "note", json_string(call->note));
    run->failed++;
  }
  karat_unstage(staged);
  (void)fflush(stdout);
}

static bool save(const bench *run, const char *path, bool complete, GError **error) {
  json_auto_t *report =
      json_pack("{si ss sb sb sO}", "format_version", FORMAT_VERSION, "device", run->device.name,
                "emulated", run->device.emulated, "complete", complete, "results", run->results);
  g_autofree char *text = json_dumps(report, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
  return g_file_set_contents(path, text, -1, error);
}

static int complain(const char *cause) {
  (void)fprintf(stderr, "bench: %s\n", cause);
  return 2;
}

int main(int argc, char **argv) {
  g_autofree char *json = NULL;
  g_autofree char *filter = NULL;
  const GOptionEntry options[] = {
      {"filter", 0, 0, G_OPTION_ARG_FILENAME, &filter, "Only the workloads that match", "GLOB"},
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Write the results here too", "FILE"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_autoptr(GError) error = NULL;
  g_option_context_add_main_entries(context, options, NULL);
  if (!g_option_context_parse(context, &argc, &argv, &error)) return complain(error->message);
  if (argc > 1) return complain("it takes only options; see --help");

  json_auto_t *results = json_array();
  bench run = {.results = results};
  if (karat_cuda_open(&run.device) != KARAT_OK) return complain(run.device.note);
  printf("On %s.\n", run.device.name);
  const karat_workload *workloads;
  const int count = karat_list_workloads(run.device.emulated, &workloads);
  for (int i = 0; i < count; i++) {
    if (filter && !g_pattern_match_simple(filter, workloads[i].name)) continue;
    run_workload(&run, &workloads[i]);
    if (json && !save(&run, json, false, &error))
      return complain(error->message);  // It may be cut off.
  }
  if (json_array_size(results) == 0) return complain("no workload matches --filter");
  if (json && !save(&run, json, true, &error)) return complain(error->message);
  printf("%d failed; targets: %d met, %d missed, %d not tested\n", run.failed, run.met, run.missed,
         run.untested);
  return run.failed > 0;
}
