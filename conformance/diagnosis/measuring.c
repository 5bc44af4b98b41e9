#include "conformance/diagnosis/measuring.h"

#include "conformance/base/interrupt.h"

#define MOST_FAILURES_TRIED 4
#define MOST_ELEMENTS (1 << 20)
#define MOST_SECONDS 10

typedef struct runner {
  karat_session *session;
  karat_placement placement;
  GTimer *clock;
} runner;

static bool compute(void *context, const karat_call *call, karat_tensor *output) {
  const runner *work = context;
  g_auto(karat_outcome) outcome = {0};
  return g_timer_elapsed(work->clock, NULL) < MOST_SECONDS && !karat_is_interrupted() &&
         karat_session_compute(work->session, call, work->placement, &outcome, output, NULL) &&
         output->data;
}

// A port may take another path for another shape, so the calls have those of its failures.
char *karat_measure_port(const karat_suspect *suspect, karat_session *session) {
  const karat_cluster *cluster = suspect->cluster;
  const karat_family_def *family = karat_family_of(cluster->sign.op);
  if (!session || !family->measure || suspect->dependence ||
      cluster->sign.grade != KARAT_GRADE_FAIL)
    return NULL;
  g_autoptr(GTimer) clock = g_timer_new();
  const GPtrArray *samples = cluster->samples;
  for (guint i = 0; i <= MIN(samples->len, MOST_FAILURES_TRIED); i++) {
    const karat_judged_case *failure = i == 0 ? suspect->example : samples->pdata[samples->len - i];
    if (failure->status != KARAT_OK || !failure->outcome.result || !failure->outcome.computed ||
        karat_is_huge(failure) || failure->elements > MOST_ELEMENTS ||
        karat_family_of(failure->call->op) != family)
      continue;
    runner work = {session, failure->outcome.where, clock};
    char *measured = family->measure(failure->call,
                                     &(karat_tried_port){failure->outcome.kernel, compute, &work});
    if (measured) return measured;
  }
  return NULL;
}
