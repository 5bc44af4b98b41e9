#include "conformance/diagnosis/measuring.h"

#include "conformance/base/interrupt.h"
#include "conformance/base/text.h"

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

static bool can_be_run_again(const karat_judged_case *failure, const karat_family_def *family) {
  return failure->status == KARAT_OK && failure->outcome.result && failure->outcome.computed &&
         !karat_is_huge(failure) && failure->elements <= MOST_ELEMENTS &&
         karat_family_of(failure->call->op) == family;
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
  g_autofree char *advice = NULL;
  for (guint i = 0; i <= MIN(samples->len, MOST_FAILURES_TRIED); i++) {
    const karat_judged_case *failure = i == 0 ? suspect->example : samples->pdata[samples->len - i];
    if (!can_be_run_again(failure, family)) continue;
    runner work = {session, failure->outcome.where, clock};
    char *measured = family->measure(
        failure->call,
        &(karat_tried_port){failure->outcome.kernel, compute, &work, failure->outcome.result});
    // A wider bound passes one result of many a bug, so a formula's advice must suit them all.
    if (!karat_is_user_op(cluster->sign.op) ? measured != NULL : !measured) return measured;
    g_free(advice);
    advice = measured;
  }
  return g_steal_pointer(&advice);
}

// The first cell in which the two differ, row by row, or -1.
static int64_t first_difference(const karat_key_picture *of) {
  for (int64_t i = 0; i < of->queries * of->keys; i++) {
    if (of->expected[i / of->keys][i % of->keys] != of->seen[i / of->keys][i % of->keys]) return i;
  }
  return -1;
}

static json_t *cells_json(const karat_key_picture *of, const bool (*cells)[KARAT_PICTURE_SIZE]) {
  json_t *rows = json_array();
  for (int64_t query = 0; query < of->queries; query++) {
    char row[KARAT_PICTURE_SIZE + 1] = "";
    for (int64_t key = 0; key < of->keys; key++) row[key] = cells[query][key] ? '1' : '0';
    json_array_append_new(rows, json_string(row));
  }
  return rows;
}

static json_t *picture_json(const char *id, const karat_key_picture *of) {
  const int64_t cell = first_difference(of), query = cell / of->keys, key = cell % of->keys;
  g_autofree char *text =
      cell < 0 ? g_strdup("with equal scores, each query that was tried sees the right keys")
               : g_strdup_printf(
                     "with equal scores, query %" PRId64 " %s key %" PRId64 ", which it should%s",
                     of->first_query + query, of->seen[query][key] ? "sees" : "does not see",
                     of->first_key + key, of->seen[query][key] ? " not" : "");
  return json_pack("{so ss sI sI sI sI so so}", "id", karat_json_text(id), "text", text, "sequence",
                   (json_int_t)of->sequence, "head", (json_int_t)of->head, "first_query",
                   (json_int_t)of->first_query, "first_key", (json_int_t)of->first_key, "expected",
                   cells_json(of, of->expected), "seen", cells_json(of, of->seen));
}

// The best picture shows a difference, and has room for the pattern that it belongs to.
json_t *karat_picture_keys(const karat_suspect *suspect, const karat_judged_case *example,
                           karat_session *session) {
  const karat_cluster *cluster = suspect->cluster;
  const karat_family_def *family = karat_family_of(cluster->sign.op);
  if (!session || !family->probe_keys || cluster->sign.grade != KARAT_GRADE_FAIL) return NULL;
  g_autoptr(GTimer) clock = g_timer_new();
  json_t *best = NULL;
  int64_t most_merit = 0;
  for (guint i = 0; i < cluster->samples->len + 2; i++) {
    const karat_judged_case *failure =
        i == 0 ? example : (i == 1 ? cluster->pictured : cluster->samples->pdata[i - 2]);
    const karat_verdict *verdict = failure ? &failure->outcome.verdict : NULL;
    if (!failure || !can_be_run_again(failure, family) || !verdict->wrong ||
        verdict->wrong_output != 0)
      continue;
    int64_t element = 0;
    while (!verdict->wrong[element]) element++;
    runner work = {session, failure->outcome.where, clock};
    karat_key_picture picture;
    if (!family->probe_keys(failure->call, element,
                            &(karat_tried_port){failure->outcome.kernel, compute, &work, NULL},
                            &picture))
      continue;
    const int64_t merit = MIN(picture.queries, 16) * MIN(picture.keys, 16) +
                          (first_difference(&picture) < 0 ? 0 : 1000);
    if (merit <= most_merit) continue;
    json_decref(best);
    best = picture_json(failure->id, &picture), most_merit = merit;
  }
  return best;
}
