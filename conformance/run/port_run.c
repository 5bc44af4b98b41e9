#include "conformance/run/port_run.h"

#include "conformance/run/fresh.h"
#include "conformance/suite/ranking.h"

// An operation is given up after so many timeouts; or at its first, once the port has had twice
// that.
#define MOST_TIMEOUTS 3

// Cases cannot be stored, so --within walks them once for each band of ranks. A band that the
// time cuts short has only the first operations, so each is planned to take a share of what is
// left.
#define FIRST_BAND 64
#define MOST_GROWTH 4
#define SHARE_OF_TIME 0.6

// A thread with a worker. Each walks all of the cases, and takes every so many.
typedef struct runner_thread {
  karat_port_run *run;
  GMutex *lock;  // For all that the run has.
  int number;
  karat_session *session;
  int64_t walked;  // The place in the report of the next case of the walk.
  GQueue places;   // Those of the cases that it has fed.
  bool late;       // It is on its second walk,
  bool put_off;    // which it needs.
  int64_t first_place;
  guint band_start, band_end;  // The ranks that this walk takes, with --within.
  karat_known_faults faults;
  GError *error;
} runner_thread;

static void record(karat_port_run *run, karat_judged_case *judged, const karat_cover *cover,
                   karat_level level, int64_t place) {
  const karat_op op = judged->call->op;
  const bool fell_short = karat_recorder_add(run->recorder, judged, cover, level, place);
  run->stopped = run->config->fail_fast && fell_short;
  if (judged->outcome.verdict.grade == KARAT_GRADE_TIMEOUT) {
    run->given_up[op] |= ++run->timeouts[op] == MOST_TIMEOUTS;
    run->given_up[op] |= ++run->all_timeouts > 2 * MOST_TIMEOUTS;
  }
  if (run->ranks) run->recorder->totals->reached += judged->outcome.kernel != NULL;
  if (run->observer->case_ended) run->observer->case_ended(run->observer->context, fell_short);
}

static bool receive(karat_trial *trial, karat_outcome outcome, void *context) {
  runner_thread *self = context;
  karat_port_run *run = self->run;
  g_autoptr(karat_judged_case) judged = karat_judged_case_of_trial(trial, outcome);
  const int64_t place = (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&self->places));
  const karat_level level =
      run->config->has_level || !outcome.kernel ? run->config->level : outcome.kernel->level;
  karat_verdict_settle(&judged->outcome.verdict, level);
  g_auto(karat_cover) cover = karat_cover_of(run->waivers, judged, level, &self->faults);
  g_mutex_lock(self->lock);
  if (!run->stopped) record(run, judged, &cover, level, place);
  karat_session_skip(self->session, judged->call->op, run->given_up[judged->call->op]);
  const bool goes_on = !run->stopped;
  g_mutex_unlock(self->lock);
  return goes_on;
}

// A first draft often hangs on these, and should hear of its ordinary faults before that. A case
// with no kernel cannot hang, and is not worth a second walk.
static bool comes_late(const runner_thread *self, const karat_case *tested) {
  if (!karat_find_kernel(karat_session_port(self->session), &tested->call)) return false;
  return tested->huge_layout || tested->long_loop || karat_needs_64_bits(&tested->call);
}

// A case with no kernel takes no time, and is counted on the first walk.
static bool is_in_band(const runner_thread *self, guint rank) {
  return rank == KARAT_UNRANKED ? self->band_start == 0
                                : rank >= self->band_start && rank < self->band_end;
}

// Even the shortest run has a case.
static bool is_out_of_time(const runner_thread *self, guint rank) {
  return rank != 0 && rank != KARAT_UNRANKED && g_get_monotonic_time() >= self->run->deadline;
}

static bool feed(const karat_case *tested, void *context) {
  runner_thread *self = context;
  const int64_t place = self->walked++;
  // Huge cases go one at a time, so that --memory holds.
  if ((tested->huge_layout ? 0 : place % self->run->config->jobs) != self->number) return true;
  if (self->run->ranks) {
    const guint rank = g_array_index(self->run->ranks, guint, place - self->first_place);
    if (!is_in_band(self, rank)) return true;
    if (is_out_of_time(self, rank)) return self->band_start == 0;
  } else if (self->run->config->fresh == 0 && comes_late(self, tested) != self->late) {
    self->put_off = true;
    return true;
  }
  g_queue_push_tail(&self->places, GSIZE_TO_POINTER(place));
  return karat_session_feed(self->session, tested, receive, self, &self->error);
}

static void walk_twice(runner_thread *self) {
  const karat_choice *choice = &self->run->config->choice;
  if (!karat_walk_cases(choice, feed, self) || !self->put_off) return;
  self->walked = self->first_place;
  self->late = true;
  karat_walk_cases(choice, feed, self);
}

static void walk_bands(runner_thread *self) {
  const karat_port_run *run = self->run;
  const gint64 start = g_get_monotonic_time();
  self->band_end = FIRST_BAND;
  while (karat_walk_cases(&run->config->choice, feed, self) &&
         self->band_end < run->recorder->totals->ranked) {
    const gint64 now = g_get_monotonic_time();
    if (now >= run->deadline) return;
    const double growth = SHARE_OF_TIME * (double)(run->deadline - now) / (double)(now - start + 1);
    self->walked = self->first_place;
    self->band_start = self->band_end;
    self->band_end += MAX((guint)(self->band_end * MIN(growth, MOST_GROWTH)), FIRST_BAND);
  }
}

static bool has_kernel(const karat_case *tested, void *session) {
  return karat_find_kernel(karat_session_port(session), &tested->call) != NULL;
}

static bool is_stopped(runner_thread *self, bool stop) {
  g_mutex_lock(self->lock);
  const bool stopped = self->run->stopped |= stop;
  g_mutex_unlock(self->lock);
  return stopped;
}

static void *run_thread(void *context) {
  runner_thread *self = context;
  karat_port_run *run = self->run;
  if (!self->session) self->session = karat_session_open(&run->target, run->settings, &self->error);
  if (self->session && run->config->fresh > 0) {
    karat_walk_fresh(run->config, karat_session_port(self->session), feed, self, &self->error);
  } else if (self->session) {
    (run->ranks ? walk_bands : walk_twice)(self);
  }
  if (!is_stopped(self, self->error != NULL))
    karat_session_drain(self->session, receive, self, &self->error);
  // A worker dies with the thread that started it.
  if ((is_stopped(self, self->error != NULL) || self->number > 0) && self->session)
    karat_session_reset(self->session);
  // Its other failures are still to be diagnosed.
  for (karat_op op = 0; self->session && op < karat_op_count(); op++)
    karat_session_skip(self->session, op, false);
  karat_known_faults_clear(&self->faults);
  g_queue_clear(&self->places);
  return NULL;
}

bool karat_run_port(karat_port_run *run, GError **error) {
  const int jobs = run->config->jobs;
  g_assert(jobs >= 1);
  const GArray *entries = run->recorder->entries;
  int64_t first_place = 0;
  for (guint i = 0; entries && i < entries->len; i++)
    first_place = MAX(first_place, g_array_index(entries, karat_entry, i).order + 1);
  first_place +=
      (jobs - first_place % jobs) % jobs;  // So that a case has one thread for every port.

  run->deadline = g_get_monotonic_time() + (gint64)(run->config->within * G_USEC_PER_SEC);
  if (run->config->within > 0)
    run->ranks = karat_rank_cases(&run->config->choice, has_kernel, run->sessions->pdata[0],
                                  &run->recorder->totals->ranked);

  GMutex lock;
  g_mutex_init(&lock);
  g_autofree runner_thread *runners = g_new0(runner_thread, jobs);
  GThread *threads[KARAT_MAX_JOBS] = {NULL};
  for (int i = 0; i < jobs; i++) {
    runners[i] = (runner_thread){run,
                                 &lock,
                                 i,
                                 i == 0 ? run->sessions->pdata[0] : NULL,
                                 .walked = first_place,
                                 .first_place = first_place};
    if (i > 0) threads[i] = g_thread_new("runner", run_thread, &runners[i]);
  }
  run_thread(&runners[0]);
  for (int i = 1; i < jobs; i++) g_thread_join(threads[i]);
  g_mutex_clear(&lock);
  for (int i = 0; i < jobs; i++) {
    if (i > 0 && runners[i].session) g_ptr_array_add(run->sessions, runners[i].session);
    if (runners[i].error) g_propagate_error(*error ? NULL : error, runners[i].error);
  }
  g_clear_pointer(&run->ranks, g_array_unref);
  return !*error;
}
