#include "tools/cli/heat.h"

#include "conformance/cases/ranking.h"
#include "tools/cli/fresh.h"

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
typedef struct lane {
  karat_heat *heat;
  GMutex *lock;  // For all that the heat has.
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
} lane;

static void record(karat_heat *heat, karat_specimen *judged, const karat_cover *cover,
                   karat_level level, int64_t place) {
  const karat_op op = judged->call->op;
  const bool fell_short = karat_results_add(heat->results, judged, cover, level, place);
  heat->stopped = heat->options->fail_fast && fell_short;
  if (judged->outcome.verdict.grade == KARAT_GRADE_TIMEOUT) {
    heat->given_up[op] |= ++heat->timeouts[op] == MOST_TIMEOUTS;
    heat->given_up[op] |= ++heat->all_timeouts > 2 * MOST_TIMEOUTS;
  }
  if (heat->options->fresh > 0) return;
  heat->reached += judged->outcome.kernel != NULL;
  heat->progress.failed += fell_short;
  karat_progress_step(&heat->progress);
}

static bool receive(karat_trial *trial, karat_outcome outcome, void *context) {
  lane *self = context;
  karat_heat *heat = self->heat;
  g_autoptr(karat_specimen) judged = karat_specimen_of_trial(trial, outcome);
  const int64_t place = (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&self->places));
  const karat_level level =
      heat->options->has_level || !outcome.kernel ? heat->options->level : outcome.kernel->level;
  karat_verdict_settle(&judged->outcome.verdict, level);
  g_auto(karat_cover) cover = karat_cover_of(heat->waivers, judged, level, &self->faults);
  g_mutex_lock(self->lock);
  if (!heat->stopped) record(heat, judged, &cover, level, place);
  karat_session_skip(self->session, judged->call->op, heat->given_up[judged->call->op]);
  const bool goes_on = !heat->stopped;
  g_mutex_unlock(self->lock);
  return goes_on;
}

// A first draft often hangs on these, and should hear of its ordinary faults before that. A case
// with no kernel cannot hang, and is not worth a second walk.
static bool comes_late(const lane *self, const karat_case *tested) {
  if (!karat_find_kernel(karat_session_port(self->session), &tested->call)) return false;
  return tested->scale || tested->vast || karat_needs_64_bits(&tested->call);
}

// A case with no kernel takes no time, and is counted on the first walk.
static bool is_in_band(const lane *self, guint rank) {
  return rank == KARAT_UNRANKED ? self->band_start == 0
                                : rank >= self->band_start && rank < self->band_end;
}

// Even the shortest run has a case.
static bool is_out_of_time(const lane *self, guint rank) {
  return rank != 0 && rank != KARAT_UNRANKED && g_get_monotonic_time() >= self->heat->deadline;
}

static bool feed(const karat_case *tested, void *context) {
  lane *self = context;
  const int64_t place = self->walked++;
  // Huge cases go one at a time, so that --memory holds.
  if ((tested->scale ? 0 : place % self->heat->options->jobs) != self->number) return true;
  if (self->heat->ranks) {
    const guint rank = g_array_index(self->heat->ranks, guint, place - self->first_place);
    if (!is_in_band(self, rank)) return true;
    if (is_out_of_time(self, rank)) return self->band_start == 0;
  } else if (self->heat->options->fresh == 0 && comes_late(self, tested) != self->late) {
    self->put_off = true;
    return true;
  }
  g_queue_push_tail(&self->places, GSIZE_TO_POINTER(place));
  return karat_session_feed(self->session, tested, receive, self, &self->error);
}

static void walk_twice(lane *self) {
  const karat_choice *choice = &self->heat->options->choice;
  if (!karat_walk_cases(choice, feed, self) || !self->put_off) return;
  self->walked = self->first_place;
  self->late = true;
  karat_walk_cases(choice, feed, self);
}

static void walk_bands(lane *self) {
  const karat_heat *heat = self->heat;
  const gint64 start = g_get_monotonic_time();
  self->band_end = FIRST_BAND;
  while (karat_walk_cases(&heat->options->choice, feed, self) && self->band_end < heat->ranked) {
    const gint64 now = g_get_monotonic_time();
    if (now >= heat->deadline) return;
    const double growth =
        SHARE_OF_TIME * (double)(heat->deadline - now) / (double)(now - start + 1);
    self->walked = self->first_place;
    self->band_start = self->band_end;
    self->band_end += MAX((guint)(self->band_end * MIN(growth, MOST_GROWTH)), FIRST_BAND);
  }
}

static bool has_kernel(const karat_case *tested, void *session) {
  return karat_find_kernel(karat_session_port(session), &tested->call) != NULL;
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
    (heat->ranks ? walk_bands : walk_twice)(self);
  }
  if (!is_stopped(self, self->error != NULL))
    karat_session_drain(self->session, receive, self, &self->error);
  // A worker dies with the thread that started it.
  if ((is_stopped(self, self->error != NULL) || self->number > 0) && self->session)
    karat_session_reset(self->session);
  // Its other failures are still to be diagnosed.
  for (karat_op op = 0; self->session && op < KARAT_OP_COUNT; op++)
    karat_session_skip(self->session, op, false);
  karat_known_faults_clear(&self->faults);
  g_queue_clear(&self->places);
  return NULL;
}

typedef struct ticker {
  karat_progress *progress;
  GMutex *lock;
  GCond wakes;
  bool ended;
} ticker;

// No case may end for minutes.
static void *tick(void *context) {
  ticker *self = context;
  g_mutex_lock(self->lock);
  while (!self->ended) {
    if (!g_cond_wait_until(&self->wakes, self->lock, g_get_monotonic_time() + G_USEC_PER_SEC))
      karat_progress_draw(self->progress);
  }
  g_mutex_unlock(self->lock);
  return NULL;
}

static void stop_ticking(ticker *self, GThread *thread) {
  g_mutex_lock(self->lock);
  self->ended = true;
  g_cond_signal(&self->wakes);
  g_mutex_unlock(self->lock);
  if (thread) g_thread_join(thread);
  g_cond_clear(&self->wakes);
}

bool karat_run_heat(karat_heat *heat, GError **error) {
  const int jobs = heat->options->jobs;
  g_assert(jobs >= 1);
  const GArray *entries = heat->results->report->entries;
  int64_t first_place = 0;
  for (guint i = 0; i < entries->len; i++)
    first_place = MAX(first_place, g_array_index(entries, karat_entry, i).order + 1);
  first_place += (jobs - first_place % jobs) % jobs;  // So that a case has one lane for every port.

  heat->deadline = g_get_monotonic_time() + (gint64)(heat->options->within * G_USEC_PER_SEC);
  if (heat->options->within > 0)
    heat->ranks = karat_rank_cases(&heat->options->choice, has_kernel, heat->sessions->pdata[0],
                                   &heat->ranked);

  GMutex lock;
  g_mutex_init(&lock);
  ticker clock = {&heat->progress, &lock, .ended = false};
  g_cond_init(&clock.wakes);
  GThread *ticking = heat->options->fresh > 0 ? NULL : g_thread_new("progress", tick, &clock);
  g_autofree lane *lanes = g_new0(lane, jobs);
  GThread *threads[KARAT_MAX_JOBS] = {NULL};
  for (int i = 0; i < jobs; i++) {
    lanes[i] = (lane){heat,
                      &lock,
                      i,
                      i == 0 ? heat->sessions->pdata[0] : NULL,
                      .walked = first_place,
                      .first_place = first_place};
    if (i > 0) threads[i] = g_thread_new("lane", run_lane, &lanes[i]);
  }
  run_lane(&lanes[0]);
  for (int i = 1; i < jobs; i++) g_thread_join(threads[i]);
  stop_ticking(&clock, ticking);
  g_mutex_clear(&lock);
  for (int i = 0; i < jobs; i++) {
    if (i > 0 && lanes[i].session) g_ptr_array_add(heat->sessions, lanes[i].session);
    if (lanes[i].error) g_propagate_error(*error ? NULL : error, lanes[i].error);
  }
  karat_progress_hide(&heat->progress);
  g_clear_pointer(&heat->ranks, g_array_unref);
  return !*error;
}
