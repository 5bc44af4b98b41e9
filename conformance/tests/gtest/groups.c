#include "conformance/tests/gtest/groups.h"

#include <stdio.h>
#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/driver/explain.h"
#include "conformance/tests/costly.h"

// Tests share the machine with each other, and some run under an emulator.
#define TIMEOUT_SECONDS 120
#define FAILURES_SHOWN 3
#define SAMPLED_ONE_IN 16
#define MOST_ELEMENTS_SAMPLED 0x1p19
#define MOST_TERMS_SAMPLED 0x1p23

static karat_session *session;
static const char *port_name;
static char *command;  // That repeats a case, given a filter.
static GString *explanation;
static karat_group_options chosen;

// A sample leaves out the few longest cases, each of which takes an emulator many seconds.
static bool is_chosen(const karat_case *visited) {
  if (!karat_is_costly(visited)) return !chosen.only_large;
  if (!chosen.sample && !chosen.few_large) return true;
  // A sample of all is a sixteenth already, and takes a sixteenth of its products again.
  const double terms = karat_product_terms(visited);
  const int one_in = chosen.sample && terms > 0 ? SAMPLED_ONE_IN * SAMPLED_ONE_IN : SAMPLED_ONE_IN;
  return karat_shard_of(visited->id, one_in) == 0 && terms <= MOST_TERMS_SAMPLED &&
         karat_elements_of(&visited->call) <= MOST_ELEMENTS_SAMPLED;
}

static bool note_group(const karat_case *visited, void *context) {
  GArray *groups = context;
  if (!is_chosen(visited)) return true;
  g_auto(GStrv) parts = g_strsplit(visited->id, "/", 3);
  const char *type = chosen.sample ? "sample" : parts[1];
  for (guint i = 0; i < groups->len; i++) {
    const karat_group *known = &g_array_index(groups, karat_group, i);
    if (strcmp(known->op, parts[0]) == 0 && strcmp(known->type, type) == 0) return true;
  }
  const karat_group group = {g_strdup(parts[0]), g_strdup(type)};
  g_array_append_val(groups, group);
  return true;
}

static char *command_for(const char *port, karat_group_options options) {
  const char *test = g_getenv("TEST_BINARY");
  GString *text = g_string_new(NULL);
  if (options.unlisted && test)
    g_string_append_printf(text, "KARAT_RUNFILES=bazel-bin/%s.runfiles ", test);
  g_string_append_printf(text, "karat run %s", port);
  if (options.no_guard_pages) g_string_append(text, " --no-guard-pages");
  return g_string_free(text, false);
}

const karat_group *karat_groups_open(const char *port, const char *families,
                                     karat_group_options options) {
  g_autoptr(GError) error = NULL;
  const karat_settings settings = {.timeout = TIMEOUT_SECONDS,
                                   .no_guard_pages = options.no_guard_pages};
  session = karat_session_open(&(karat_target){.port = port}, settings, &error);
  if (!session) {
    (void)fprintf(stderr, "karat: %s: %s\n", port, error->message);
    return NULL;
  }
  port_name = port;
  chosen = options;
  command = command_for(port, options);
  explanation = g_string_new(NULL);
  const karat_device *device = &karat_session_port(session)->device;
  printf("%s: on %s%s\n", port, device->name, device->emulated ? " (emulated)" : "");

  g_auto(GStrv) names = g_strsplit(families, ",", -1);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
    if (g_strv_contains((const char *const *)names, karat_family_names[karat_ops[op].family]))
      g_strv_builder_add(builder, filter);
  }
  g_auto(GStrv) filters = g_strv_builder_end(builder);
  GArray *groups = g_array_new(true, false, sizeof(karat_group));
  karat_walk_cases(&(karat_choice){.filters = filters}, note_group, groups);
  return (const karat_group *)g_array_free(groups, false);
}

void karat_groups_close(void) {
  g_clear_pointer(&session, karat_session_close);
  g_clear_pointer(&command, g_free);
}

static bool passes(const karat_outcome *outcome) {
  const karat_level level = chosen.bounded ? outcome->kernel->level : KARAT_EXACT;
  return outcome->verdict.grade != KARAT_GRADE_UNSUPPORTED && !outcome->declined_for &&
         !karat_falls_short(outcome->verdict.grade, level);
}

typedef struct tally {
  karat_group_result result;
  GError *error;
} tally;

static bool count_outcome(karat_trial *work, karat_outcome outcome, void *context) {
  karat_group_result *result = &((tally *)context)->result;
  *(outcome.kernel ? &result->ran : &result->unsupported) += 1;
  if (outcome.kernel && !passes(&outcome) && result->failed++ < FAILURES_SHOWN)
    karat_explain_outcome(explanation, karat_trial_case(work), port_name, &outcome, command);
  karat_outcome_clear(&outcome);
  karat_trial_free(work);
  return true;
}

static bool feed_case(const karat_case *tested, void *context) {
  return !is_chosen(tested) ||
         karat_session_feed(session, tested, count_outcome, context, &((tally *)context)->error);
}

karat_group_result karat_group_run(const karat_group *group) {
  tally sum = {0};
  g_autofree char *filter =
      g_strdup_printf("%s/%s/*", group->op, chosen.sample ? "*" : group->type);
  const karat_choice choice = {.filters = (char *[]){filter, NULL},
                               .shards = chosen.sample ? SAMPLED_ONE_IN : 0};
  g_string_truncate(explanation, 0);
  if (!karat_walk_cases(&choice, feed_case, &sum) ||
      !karat_session_drain(session, count_outcome, &sum, &sum.error)) {
    sum.result.failed++;
    g_string_append_printf(explanation, "karat: %s\n", sum.error->message);
    g_error_free(sum.error);
    karat_session_reset(session);
  }
  sum.result.explanation = explanation->str;
  return sum.result;
}
