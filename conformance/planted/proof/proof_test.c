// A test for each planted fault and legitimate variant. The argument chooses `faults`,
// `large_faults`, `huge_faults` or `variants`.
#include <fnmatch.h>
#include <string.h>

#include "conformance/diagnosis/known_faults.h"
#include "conformance/driver/explain.h"
#include "conformance/tests/costly.h"

// A fault's leads are tried first, and then four walks: most faults show in a small case, and many
// in any sample of those.
typedef enum stage { LEAD, SAMPLE, SMALL, MEDIUM, LARGE } stage;
#define LEADS "conformance/planted/proof/leads.txt"
#define LONG_HUNT 300  // Cases, after which a catch is worth a lead.
#define SAMPLED_ONE_IN 13
#define SMALL_BYTES 16384

typedef struct hunt {
  const karat_change *change;
  karat_session *session;
  char **globs;
  guint64 open;  // A bit for each glob whose cases have not caught the fault yet.
  stage stage;
  int tried;
} hunt;

// The ids of the cases that have caught a fault before. They only save time: if they no longer do,
// the hunt goes on.
static char **leads_of(const karat_change *fault) {
  g_autofree char *text = NULL, *start = g_strconcat(fault->name, " ", NULL);
  g_assert_true(g_file_get_contents(LEADS, &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix(*line, start)) g_strv_builder_add(ids, *line + strlen(start));
  }
  return g_strv_builder_end(ids);
}

static stage stage_of(const karat_case *visited) {
  if (visited->origin == KARAT_LARGE) return LARGE;
  karat_call call = visited->call;
  if (karat_plan(&call) == KARAT_OK &&
      karat_byte_count(&call.inputs[0]) + karat_byte_count(&call.outputs[0]) > SMALL_BYTES)
    return MEDIUM;
  return g_str_hash(visited->id) % SAMPLED_ONE_IN == 0 ? SAMPLE : SMALL;
}

// A timeout is no catch, since a busy machine gives one too. Nor is a failure for another reason.
static bool catches(const karat_change *fault, const karat_case *tested,
                    const karat_verdict *verdict) {
  const bool blamed = g_strcmp0(verdict->rule, fault->rule) == 0;
  if (fault->kind == KARAT_INEXACT_FAULT) return verdict->grade == KARAT_GRADE_BOUNDED && blamed;
  return (verdict->grade == KARAT_GRADE_FAIL || verdict->grade == KARAT_GRADE_CRASH) &&
         (blamed || karat_case_names(tested, fault->rule) || fault->kind == KARAT_BLIND_FAULT);
}

static bool is_in_suite(const karat_case *tested) {
  return tested->origin == KARAT_LISTED || tested->origin == KARAT_LARGE ||
         tested->origin == KARAT_HUGE_CASE;
}

static bool try_to_catch(const karat_case *tested, void *context) {
  hunt *work = context;
  guint64 matched = 0;
  for (guint i = 0; work->globs[i]; i++)
    matched |= (guint64)(fnmatch(work->globs[i], tested->id, 0) == 0) << i;
  if (!(matched & work->open)) return true;
  // An id can also name a fresh or a shrunk case, which is no part of the suite.
  if (work->stage == LEAD ? !is_in_suite(tested) : stage_of(tested) != work->stage) return true;
  work->tried++;

  g_auto(karat_outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  karat_session_try(work->session, tested, &outcome, &error);
  g_assert_no_error(error);
  if (catches(work->change, tested, &outcome.verdict)) {
    g_test_message("%s %s", outcome.verdict.rule ? outcome.verdict.rule : "-", tested->id);
    if (work->stage == LARGE || work->tried > LONG_HUNT)
      g_test_message("lead %s %s", work->change->name, tested->id);
    work->open &= work->change->kind == KARAT_BLIND_FAULT ? 0 : ~matched;
  }
  return work->open != 0;
}

static void fault_is_caught(const void *data) {
  const karat_change *fault = data;
  g_autoptr(karat_session) session = karat_open_planted(fault);
  g_auto(GStrv) globs = karat_globs_of(fault);
  g_assert_cmpuint(g_strv_length(globs), <, 64);
  hunt work = {fault, session, globs, (UINT64_C(1) << g_strv_length(globs)) - 1, LEAD, 0};
  const karat_choice choice = {.depth = karat_needs_huge_cases(fault) ? KARAT_FULL : KARAT_QUICK,
                               .filters = globs};
  g_auto(GStrv) leads = leads_of(fault);
  if (*leads)
    karat_walk_cases(&(karat_choice){.depth = choice.depth, .filters = leads}, try_to_catch, &work);
  const stage usual[] = {SAMPLE, SMALL, MEDIUM, LARGE}, large[] = {SAMPLE, MEDIUM, LARGE, SMALL};
  for (size_t turn = 0; work.open && turn < G_N_ELEMENTS(usual); turn++) {
    work.stage = (karat_needs_large_cases(fault) ? large : usual)[turn];
    karat_walk_cases(&choice, try_to_catch, &work);
  }

  g_autoptr(GString) survives = g_string_new(NULL);
  for (guint i = 0; globs[i]; i++) {
    if (work.open >> i & 1) g_string_append_printf(survives, " %s", globs[i]);
  }
  if (work.open)
    g_test_fail_printf("no case that tests %s catches it in%s", fault->rule, survives->str);
}

typedef struct survey {
  const karat_change *change;
  karat_session *session;
  int grades[KARAT_GRADE_COUNT];
} survey;

// Each variant takes another share of the large cases, since all of them would take hours.
static bool is_sampled(const karat_case *tested, const karat_change *variant) {
  return karat_shard_of(tested->id, SAMPLED_ONE_IN) == (variant - karat_changes) % SAMPLED_ONE_IN;
}

static bool try_to_pass(const karat_case *tested, void *context) {
  survey *work = context;
  if (karat_is_costly(tested) && !is_sampled(tested, work->change)) return true;
  g_auto(karat_outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  karat_session_try(work->session, tested, &outcome, &error);
  g_assert_no_error(error);
  const karat_grade grade = outcome.verdict.grade;
  if (work->grades[grade]++ < 3 &&
      (grade == KARAT_GRADE_UNSUPPORTED || karat_falls_short(grade, outcome.kernel->level))) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *command =
        g_strdup_printf("KARAT_PLANTED=%s karat run bazel-bin/conformance/planted/libplanted.so",
                        work->change->name);
    karat_explain_outcome(text, tested, work->change->name, &outcome, command);
    g_test_message("%s", text->str);
    g_test_fail();
  }
  return true;
}

// With no change the port claims to be exact, and so shows that each change is the only one.
static void variant_passes(const void *data) {
  const karat_change *variant = data;
  g_autoptr(karat_session) session = karat_open_planted(variant);
  g_auto(GStrv) globs = karat_globs_of(variant);
  survey work = {.change = variant, .session = session};
  karat_walk_cases(&(karat_choice){.filters = globs}, try_to_pass, &work);
  g_test_message("%d exact, %d bounded, %d fail", work.grades[KARAT_GRADE_EXACT],
                 work.grades[KARAT_GRADE_BOUNDED], work.grades[KARAT_GRADE_FAIL]);
  if (work.grades[variant == karat_changes ? KARAT_GRADE_EXACT : KARAT_GRADE_BOUNDED] == 0)
    g_test_fail_printf("it is no different");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const char *const parts[] = {
      [KARAT_FAULT] = "faults", [KARAT_INEXACT_FAULT] = "faults", [KARAT_VARIANT] = "variants"};
  const char *shards = g_getenv("TEST_TOTAL_SHARDS"), *shard = g_getenv("TEST_SHARD_INDEX"),
             *only = g_getenv("TESTBRIDGE_TEST_ONLY");
  if (shards) g_assert_true(g_file_set_contents(g_getenv("TEST_SHARD_STATUS_FILE"), "", 0, NULL));
  guint64 chosen = 0;
  for (const karat_change *change = karat_changes; change < karat_changes + KARAT_CHANGE_COUNT;
       change++) {
    const char *part = karat_needs_large_cases(change) ? "large_faults" : parts[change->kind];
    if (karat_needs_huge_cases(change)) part = "huge_faults";
    if (argc != 2 || strcmp(argv[1], part) != 0 || (only && fnmatch(only, change->name, 0) != 0))
      continue;
    const guint64 number = chosen++;
    if (shards && number % g_ascii_strtoull(shards, NULL, 10) != g_ascii_strtoull(shard, NULL, 10))
      continue;
    g_autofree char *path = g_strconcat("/", change->name, NULL);
    g_test_add_data_func(path, change,
                         change->kind == KARAT_VARIANT ? variant_passes : fault_is_caught);
  }
  g_assert_cmpuint(chosen, >, 0);
  return g_test_run();
}
