#include "conformance/gtest/groups.h"

#include <stdio.h>
#include <string.h>

#include "conformance/driver/explain.h"

// Tests share the machine with each other, and some run under an emulator.
#define TIMEOUT_SECONDS 120
#define FAILURES_SHOWN 3

static karat_session *session;
static const char *port_name;
static GString *explanation;

static bool note_group(const karat_case *visited, void *context) {
  GArray *groups = context;
  g_auto(GStrv) parts = g_strsplit(visited->id, "/", 3);
  for (guint i = 0; i < groups->len; i++) {
    const karat_group *known = &g_array_index(groups, karat_group, i);
    if (strcmp(known->op, parts[0]) == 0 && strcmp(known->type, parts[1]) == 0) return true;
  }
  const karat_group group = {g_strdup(parts[0]), g_strdup(parts[1])};
  g_array_append_val(groups, group);
  return true;
}

const karat_group *karat_groups_open(const char *port, const char *family) {
  g_autoptr(GError) error = NULL;
  session = karat_session_open(&(karat_target){.port = port}, TIMEOUT_SECONDS, &error);
  if (!session) {
    (void)fprintf(stderr, "karat: %s: %s\n", port, error->message);
    return NULL;
  }
  port_name = port;
  explanation = g_string_new(NULL);
  const karat_device *device = &karat_session_port(session)->device;
  printf("%s: on %s%s\n", port, device->name, device->emulated ? " (emulated)" : "");

  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
    if (strcmp(karat_family_names[karat_ops[op].family], family) == 0)
      g_strv_builder_add(builder, filter);
  }
  g_auto(GStrv) filters = g_strv_builder_end(builder);
  GArray *groups = g_array_new(true, false, sizeof(karat_group));
  karat_walk_cases(&(karat_choice){KARAT_QUICK, filters}, note_group, groups);
  return (const karat_group *)g_array_free(groups, false);
}

void karat_groups_close(void) { g_clear_pointer(&session, karat_session_close); }

static bool run_case(const karat_case *tested, void *context) {
  karat_group_result *result = context;
  g_auto(karat_outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  if (!karat_session_try(session, tested, &outcome, &error)) {
    result->failed++;
    g_string_append_printf(explanation, "karat: %s\n", error->message);
    return false;
  }
  *(outcome.kernel ? &result->ran : &result->unsupported) += 1;
  if (outcome.kernel && outcome.verdict.grade != KARAT_GRADE_EXACT &&
      result->failed++ < FAILURES_SHOWN) {
    g_autofree char *command = g_strconcat("karat run ", port_name, NULL);
    karat_explain_outcome(explanation, tested, port_name, &outcome, command);
  }
  return true;
}

karat_group_result karat_group_run(const karat_group *group) {
  karat_group_result result = {0};
  g_autofree char *filter = g_strdup_printf("%s/%s/*", group->op, group->type);
  g_string_truncate(explanation, 0);
  karat_walk_cases(&(karat_choice){KARAT_QUICK, (char *[]){filter, NULL}}, run_case, &result);
  result.explanation = explanation->str;
  return result;
}
