#include "conformance/bench/timing.h"

#include <math.h>
#include <stdlib.h>

#include "conformance/base/interrupt.h"
#include "conformance/bench/traffic.h"

#define ROUNDS 15
#define SLOW_ROUNDS 3  // For a port whose calls take SLOW_SECONDS.
#define SLOW_SECONDS 0.25
#define ROUND_SECONDS 0.004  // A round has as many calls as take this long.
#define MOST_CALLS 10000

// A port, or the memory limit in some port's worker.
typedef struct lane {
  karat_timed_port *timed;
  karat_timed_round request;
  bool slow;
  double seconds[ROUNDS];
  karat_times *times;
} lane;

bool karat_is_still_running(const karat_timed_port *timed) {
  const karat_grade grade = timed->outcome.verdict.grade;
  return grade != KARAT_GRADE_UNSUPPORTED && !karat_falls_short(grade, timed->level);
}

static void drop_out(karat_timed_port *timed, const GError *trouble) {
  if (timed->peer) {
    karat_outcome_clear(&timed->outcome);
    timed->outcome.verdict = karat_verdict_unsupported(KARAT_WHY_DECLINED, trouble->message);
  } else {
    karat_verdict_add(&timed->outcome.verdict, KARAT_GRADE_FAIL, NULL, "%s", trouble->message);
  }
}

static bool run_calls(lane *each, int64_t calls, karat_timed_round *answer) {
  g_autoptr(GError) trouble = NULL;
  *answer = each->request;
  answer->calls = calls;
  if (karat_is_still_running(each->timed) &&
      !karat_session_time(each->timed->session, answer, &trouble))
    drop_out(each->timed, trouble);
  return karat_is_still_running(each->timed);
}

static void calibrate(lane *each) {
  karat_timed_round answer;
  for (int warming = 0; warming < 3 && !each->slow && run_calls(each, 1, &answer); warming++) {
    each->slow = warming > 0 && 1e-9 * (double)answer.wall_ns > SLOW_SECONDS;
    each->request.calls =
        (int64_t)fmin(ceil(1e9 * ROUND_SECONDS / (double)MAX(answer.wall_ns, 1)), MOST_CALLS);
  }
}

// A first call wins the cache back from the port before.
static void take_turn(lane *each, int round) {
  karat_timed_round answer;
  if (each->slow ? round % (ROUNDS / SLOW_ROUNDS) != 0 : !run_calls(each, 1, &answer)) return;
  if (!run_calls(each, each->request.calls, &answer)) return;
  each->seconds[each->times->rounds++] =
      1e-9 * (double)MAX(answer.kernel_ns, 1) / (double)answer.calls;
  each->times->port_timed |= answer.port_timed;
}

static int by_value(const void *first, const void *second) {
  const double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

static void summarise(lane *each) {
  const int rounds = karat_is_still_running(each->timed) ? each->times->rounds : 0;
  const double *sorted = each->seconds;
  qsort(each->seconds, (size_t)rounds, sizeof(double), by_value);
  *each->times = rounds == 0 ? (karat_times){0}
                             : (karat_times){sorted[0],
                                             sorted[rounds / 4],
                                             sorted[rounds / 2],
                                             sorted[rounds - 1 - rounds / 4],
                                             sorted[rounds - 1],
                                             rounds,
                                             each->times->port_timed};
}

// A peer takes part wherever it has a kernel, if there is a port to compare it with.
static void admit_peer(karat_timed_port *peer, const karat_call *call, bool has_rival) {
  peer->level = KARAT_BOUNDED;
  peer->outcome.verdict = !karat_find_kernel(karat_session_port(peer->session), call)
                              ? karat_verdict_unsupported(KARAT_WHY_NO_KERNEL, NULL)
                          : has_rival ? karat_verdict_new(KARAT_GRADE_BOUNDED)
                                      : karat_verdict_unsupported(KARAT_WHY_NOT_RUN, NULL);
}

// One trial serves all, so that the reference runs once.
static bool verify_and_stage(const karat_case *workload, karat_timed_port *timed_ports, int count,
                             const karat_level *level, GError **error) {
  karat_session *first = timed_ports[0].session;
  for (int i = 0; i < count && !timed_ports[i].peer; i++) {
    if (karat_find_kernel(karat_session_port(timed_ports[i].session), &workload->call))
      first = timed_ports[i].session;
  }
  g_autoptr(karat_trial) trial = karat_session_prepare(first, workload);
  bool any = false;
  for (karat_timed_port *each = timed_ports; each < timed_ports + count; each++) {
    karat_outcome_clear(&each->outcome);
    each->times = (karat_times){0};
    if (each->peer) {
      admit_peer(each, &workload->call, any);
    } else {
      if (!karat_session_run(each->session, trial, &each->outcome, error)) return false;
      each->level = level                  ? *level
                    : each->outcome.kernel ? each->outcome.kernel->level
                                           : KARAT_BOUNDED;
    }
    any |= karat_is_still_running(each);
    if (karat_is_still_running(each) && !karat_session_stage(each->session, trial, error))
      return false;
  }
  return true;
}

bool karat_time_ports(const karat_case *workload, karat_timed_port *timed_ports, int count,
                      const karat_level *level, bool dry_run, karat_times *limit, GError **error) {
  *limit = (karat_times){0};
  if (!verify_and_stage(workload, timed_ports, count, level, error)) return false;
  karat_call planned = workload->call;
  (void)karat_plan(&planned);

  g_autoptr(GArray) lanes = g_array_new(false, false, sizeof(lane));
  lane libc = {NULL,
               {.bytes_read = (int64_t)karat_bytes_read(&planned),
                .bytes_written = (int64_t)karat_bytes_written(&planned)},
               .times = limit};
  for (karat_timed_port *each = timed_ports; each < timed_ports + count; each++) {
    if (!karat_is_still_running(each)) continue;
    g_array_append_vals(lanes, &(lane){each, .times = &each->times}, 1);
    if (!libc.timed && !karat_session_port(each->session)->owns_memory) libc.timed = each;
  }
  for (guint i = 0; dry_run && i < lanes->len; i++)
    (void)run_calls(&g_array_index(lanes, lane, i), 1, &(karat_timed_round){0});
  if (dry_run) return !karat_is_interrupted() || KARAT_INTERRUPTED(error);
  if (libc.timed && planned.view < 0) g_array_append_val(lanes, libc);

  for (guint i = 0; i < lanes->len; i++) calibrate(&g_array_index(lanes, lane, i));
  for (int round = 0; round < ROUNDS; round++) {
    // Every other round goes backwards, so that none always follows the same one.
    for (guint i = 0; i < lanes->len; i++)
      take_turn(&g_array_index(lanes, lane, round % 2 ? lanes->len - 1 - i : i), round);
  }
  for (guint i = 0; i < lanes->len; i++) summarise(&g_array_index(lanes, lane, i));
  return !karat_is_interrupted() || KARAT_INTERRUPTED(error);
}
