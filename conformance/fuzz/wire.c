// The driver's side of the wire. The first byte chooses a case, and the rest is all that a worker
// sends. The linker puts the functions below in place of those that would start and end one.
#include <fcntl.h>
#include <sys/wait.h>

#include "conformance/diagnosis/port_results.h"
#include "conformance/driver/session.h"
#include "conformance/fuzz/target.h"

static const char *stream;  // The file that stands for the worker's output.

// NOLINTBEGIN(bugprone-reserved-identifier,misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
bool __wrap_karat_spawn(char **command, GPid *pid, int pipes[3], GError **error) {
  *pid = G_MAXINT;
  for (int i = 0; i < 3; i++)
    pipes[i] = i == 0 ? open("/dev/null", O_WRONLY) : open(stream, O_RDONLY);
  return true;
}

int __wrap_kill(pid_t pid, int number) { return 0; }
int __wrap_waitid(idtype_t type, id_t id, siginfo_t *info, int options) { return -1; }
pid_t __wrap_waitpid(pid_t pid, int *status, int options) { return pid > 0 ? pid : -1; }
// NOLINTEND(bugprone-reserved-identifier,misc-unused-parameters)

static const karat_kernel kernel = {.optional_outputs = true};
static GPtrArray *trials;  // The first small case of each operation.

static bool keep_if_small(const karat_case *visited, void *unused) {
  (void)unused;
  g_autoptr(karat_trial) trial = karat_trial_new(visited, &kernel, false);
  if (karat_trial_bytes(trial) < 48 || karat_trial_bytes(trial) > 1024) return true;
  g_assert_true(karat_trial_expect(trial, NULL));
  g_ptr_array_add(trials, g_steal_pointer(&trial));
  return false;
}

static void append(GByteArray *bytes, const karat_bytes *frame) {
  g_byte_array_append(bytes, frame->data, (guint)frame->size);
}

static GBytes *sound_answer(guint8 number) {
  static karat_port_info port = {.name = "fuzzed", .watched = true, .kernel_count = 1};
  const karat_trial *trial = trials->pdata[number];
  karat_result result = {0};
  const karat_call *call = karat_trial_expected(trial, &result.status);
  GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (guint8[8]){number}, 8);
  karat_bytes frame = {0};
  karat_begin_frame(&frame, KARAT_FRAME_GREETING);
  karat_put_int(&frame, KARAT_WIRE_VERSION);
  karat_end_frame(&frame);
  append(bytes, &frame);
  port.kernels[0] = (karat_kernel){.op = call->op, .optional_outputs = true};
  karat_put_port_info(&frame, &port);
  append(bytes, &frame);

  result.view = call->view;
  result.error_index = call->error_index;
  result.output_count = result.status == KARAT_OK ? karat_ops[call->op].output_count : 0;
  memcpy(result.outputs, call->outputs, sizeof result.outputs);
  karat_put_result(&frame, &result);
  append(bytes, &frame);
  for (int report = 0; report < 2; report++) {
    karat_put_placement_report(&frame, KARAT_FRAME_PLACEMENT_REPORT,
                               &(karat_placement_report){.last = report == 1, .path = "plain"});
    append(bytes, &frame);
    g_byte_array_append(bytes, (const guint8 *)KARAT_MARK, KARAT_FRAME_HEADER_SIZE);
  }
  for (int64_t size = 8; size >= 0; size -= 8) {
    karat_begin_frame(&frame, KARAT_FRAME_IMAGE);
    karat_put_tensor(&frame, &(karat_tensor){KARAT_U8, KARAT_LIST(size), .data = "an image"});
    karat_end_frame(&frame);
    append(bytes, &frame);
  }
  karat_put_round(&frame, &(karat_timed_round){.calls = 1});
  append(bytes, &frame);
  karat_bytes_free(&frame);
  return g_byte_array_free_to_bytes(bytes);
}

GPtrArray *karat_fuzz_seeds(void) {
  GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  trials = g_ptr_array_new();
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    g_autofree char *filter = g_strconcat(karat_ops[op].name, "/*", NULL);
    karat_walk_cases(&(karat_choice){.filters = (char *[]){filter, NULL}}, keep_if_small, NULL);
    g_ptr_array_add(seeds, sound_answer((guint8)op));
  }
  return seeds;
}

// What `karat run` goes on to do with an outcome, but for keeping the trial.
static void study(karat_trial *trial, karat_outcome *outcome) {
  g_autoptr(karat_judged_case) judged = karat_judged_case_of_trial(trial, *outcome);
  g_autoptr(karat_port_results) results = karat_port_results_new();
  karat_port_results_add(results, judged, KARAT_EXACT);
  judged->trial = NULL;
  *outcome = (karat_outcome){0};
}

bool karat_fuzz_one(const uint8_t *data, size_t size) {
  if (size < 8) return false;
  karat_trial *trial = trials->pdata[data[0] % trials->len];
  stream = karat_fuzz_file(data + 8, size - 8);
  g_autoptr(GError) error = NULL;
  const karat_target board = {.worker = "worker", .launcher = "launcher"};
  g_autoptr(karat_session) session =
      karat_session_open(&board, (karat_settings){.timeout = 10}, &error);
  g_assert_true(session ? !error : error != NULL);
  if (!session) return false;

  // Whatever a worker says costs at most its case.
  g_auto(karat_outcome) outcome = {0};
  g_assert_true(karat_session_run(session, trial, &outcome, NULL));
  const karat_grade grade = outcome.verdict.grade;
  g_assert_true(grade <= KARAT_GRADE_EXACT ||
                (grade <= KARAT_GRADE_CRASH && outcome.verdict.detail->len > 0));
  study(trial, &outcome);
  g_autofree char *digest = karat_session_digest(session);
  return digest && karat_session_time(session, &(karat_timed_round){.calls = 1}, NULL) &&
         grade == KARAT_GRADE_EXACT;
}
