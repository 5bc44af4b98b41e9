#include "tools/cli/heat.h"

#include "conformance/driver/text.h"
#include "tools/cli/fresh.h"
#include "tools/cli/waivers.h"

// A thread with a worker. Each walks all of the cases, and takes every so many.
typedef struct lane {
  karat_heat *heat;
  GMutex *lock;  // For all that the heat has.
  int number;
  karat_session *session;
  int64_t walked;  // The place in the report of the next case of the walk.
  GQueue places;   // Those of the cases that it has fed.
  GError *error;
} lane;

static json_t *fields_of(const karat_heat *heat, const karat_case *tested,
                         const karat_outcome *outcome, karat_level level) {
  json_t *fields =
      karat_report_entry(tested->id, karat_ops[tested->call.op].name, &outcome->verdict, level);
  json_object_update_new(
      fields,
      json_pack("{so ss* ss* ss* so* so*}", "port", karat_json_text(heat->standing->name), "rules",
                outcome->kernel ? tested->rules : NULL, "memory", outcome->placement, "threads",
                outcome->threads, "printed", karat_json_text(outcome->printed), "paths",
                outcome->paths->len ? karat_json_texts(outcome->paths) : NULL));
  return fields;
}

static void record(karat_heat *heat, karat_specimen *specimen, int64_t place) {
  const karat_case *tested = karat_trial_case(specimen->trial);
  karat_outcome *outcome = &specimen->outcome;
  const karat_level level =
      heat->options->has_level || !outcome->kernel ? heat->options->level : outcome->kernel->level;
  const karat_grade unwaived = outcome->verdict.grade;
  const karat_waiver *waiver = karat_waivers_apply(
      heat->waivers, karat_target_adapter(&heat->target),
      karat_session_port(heat->sessions->pdata[0])->name, tested->id, &outcome->verdict, level);
  karat_standing_add(heat->standing, tested, outcome, level);
  karat_ledger_add(heat->ledger, specimen, level);
  if (karat_report_is_wanted(heat->report)) {
    json_t *fields = fields_of(heat, tested, outcome, level);
    if (waiver)
      json_object_set_new(
          fields, "waived",
          json_pack("{ss ss* si}", "status", karat_grade_names[unwaived], "library",
                    waiver->adapter ? waiver->adapter->name : NULL, "line", waiver->line));
    const karat_entry entry = karat_entry_of(fields, place);
    g_array_append_val(heat->report->entries, entry);
  }
  heat->stopped = heat->options->fail_fast && heat->standing->total.short_of_level > 0;
  if (heat->options->fresh > 0) return;
  heat->progress.failed = heat->standing->total.short_of_level;
  karat_progress_step(&heat->progress);
}

static bool receive(karat_trial *trial, karat_outcome outcome, void *context) {
  lane *self = context;
  g_autoptr(karat_specimen) specimen = karat_specimen_of_trial(trial, outcome);
  const int64_t place = (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&self->places));
  g_mutex_lock(self->lock);
  if (!self->heat->stopped) record(self->heat, specimen, place);
  const bool goes_on = !self->heat->stopped;
  g_mutex_unlock(self->lock);
  return goes_on;
}

static bool feed(const karat_case *tested, void *context) {
  lane *self = context;
  const int64_t place = self->walked++;
  // Huge cases go one at a time, so that --memory holds.
  if ((tested->scale ? 0 : place % self->heat->options->jobs) != self->number) return true;
  g_queue_push_tail(&self->places, GSIZE_TO_POINTER(place));
  return karat_session_feed(self->session, tested, receive, self, &self->error);
}

static bool is_stopped(lane *self, bool stop) {
  g_mutex_lock(self->lock);
  const bool stopped = self->heat->stopped |= stop;
  g_mutex_unlock(self->lock);
  return stopped;
}

static void *run_lane(void *context) {
  lane *self = context;
  karat_heat *heat = self->heat;
  if (!self->session)
    self->session = karat_session_open(&heat->target, heat->settings, &self->error);
  if (self->session && heat->options->fresh > 0) {
    karat_walk_fresh(heat->options, karat_session_port(self->session),
                     self->number == 0 ? &heat->progress : NULL, feed, self, &self->error);
  } else if (self->session) {
    karat_walk_cases(&heat->options->choice, feed, self);
  }
  if (!is_stopped(self, self->error != NULL))
    karat_session_drain(self->session, receive, self, &self->error);
  // A worker dies with the thread that started it.
  if ((is_stopped(self, self->error != NULL) || self->number > 0) && self->session)
    karat_session_reset(self->session);
  g_queue_clear(&self->places);
  return NULL;
}

bool karat_run_heat(karat_heat *heat, GError **error) {
  const int jobs = heat->options->jobs;
  g_assert(jobs >= 1);
  const GArray *entries = heat->report->entries;
  int64_t first_place = 0;
  for (guint i = 0; i < entries->len; i++)
    first_place = MAX(first_place, g_array_index(entries, karat_entry, i).order + 1);
  first_place += (jobs - first_place % jobs) % jobs;  // So that a case has one lane for every port.

  GMutex lock;
  g_mutex_init(&lock);
  g_autofree lane *lanes = g_new0(lane, jobs);
  GThread *threads[KARAT_MAX_JOBS] = {NULL};
  for (int i = 0; i < jobs; i++) {
    lanes[i] =
        (lane){heat, &lock, i, i == 0 ? heat->sessions->pdata[0] : NULL, .walked = first_place};
    if (i > 0) threads[i] = g_thread_new("lane", run_lane, &lanes[i]);
  }
  run_lane(&lanes[0]);
  for (int i = 1; i < jobs; i++) g_thread_join(threads[i]);
  g_mutex_clear(&lock);
  for (int i = 0; i < jobs; i++) {
    if (i > 0 && lanes[i].session) g_ptr_array_add(heat->sessions, lanes[i].session);
    if (lanes[i].error) g_propagate_error(*error ? NULL : error, lanes[i].error);
  }
  karat_progress_hide(&heat->progress);
  return !*error;
}
