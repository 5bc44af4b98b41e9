#include "conformance/formulas/link.h"

#include <string.h>

#include "conformance/base/interrupt.h"
#include "conformance/base/resources.h"
#include "conformance/driver/connection.h"
#include "conformance/driver/target.h"

#define FRAME 1
#define MOST_ANSWER_BYTES (1 << 30)

static GMutex lock;
static karat_connection server;
static GError *ended;

void karat_answer_clear(karat_answer *answer) {
  g_clear_pointer(&answer->message, json_decref);
  for (; answer->count > 0; answer->count--) g_free(answer->tensors[answer->count - 1].data);
}

static bool start(void) {
  g_autofree char *script = karat_resource("tools/python/worker.py");
  char *command[] = {(char *)karat_python(), script, "--formulas", NULL};
  return karat_process_start(&server.process, command, &ended);
}

static void send_question(const json_t *message, int count, const karat_tensor *tensors,
                          double seconds) {
  g_autofree char *text = json_dumps(message, JSON_COMPACT);
  karat_begin_frame(&server.frame, FRAME);
  karat_put_tensor(&server.frame,
                   &(karat_tensor){KARAT_U8, KARAT_LIST((int64_t)strlen(text)), .data = text});
  for (int i = 0; i < count; i++) karat_put_tensor(&server.frame, &tensors[i]);
  karat_end_frame(&server.frame);
  karat_connection_send(&server, seconds);
}

static bool read_answer(karat_answer *answer) {
  karat_bytes *frame = &server.frame;
  karat_tensor tensor;
  karat_get_tensor(frame, &tensor);
  if (tensor.data) answer->message = json_loadb(tensor.data, karat_byte_count(&tensor), 0, NULL);
  while (!frame->broken && frame->position < frame->size && answer->count < KARAT_MAX_TENSORS) {
    karat_get_tensor(frame, &tensor);
    if (!tensor.data) return false;
    const size_t size = karat_byte_count(&tensor);
    tensor.data = memcpy(g_malloc(size + 1), tensor.data, size);  // Never NULL.
    answer->tensors[answer->count++] = tensor;
  }
  return answer->message && karat_bytes_done(frame);
}

// Python names the cause in the last line that it prints.
static void end(karat_transfer transfer, double seconds) {
  g_autofree char *ending = karat_connection_stop(&server, transfer),
                  *printed = karat_printing_take(&server.process.printed);
  const char *lines = printed ? g_strstrip(printed) : "", *last = strrchr(lines, '\n');
  if (karat_is_interrupted()) {
    (void)KARAT_FAIL(&ended, "was interrupted");
  } else if (transfer == KARAT_LATE) {
    (void)KARAT_FAIL(&ended, "gave no answer within %.0f s (see --timeout)", seconds);
  } else {
    (void)KARAT_FAIL(&ended, "lost its process, which %s%s%s", ending, lines[0] ? ": " : "",
                     last ? last + 1 : lines);
  }
}

bool karat_ask(json_t *message, int count, const karat_tensor *tensors, double seconds,
               karat_answer *answer, GError **error) {
  g_autoptr(json_t) question = message;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  *answer = (karat_answer){0};
  if (!ended && (server.process.pid || start())) {
    send_question(question, count, tensors, seconds);
    karat_transfer transfer = karat_connection_receive(&server, FRAME, MOST_ANSWER_BYTES);
    if (transfer == KARAT_TRANSFERRED && !read_answer(answer)) transfer = KARAT_GARBLED;
    if (transfer != KARAT_TRANSFERRED) end(transfer, seconds);
    g_free(karat_printing_take(&server.process.printed));
  }
  if (ended) return KARAT_FAIL(error, "%s", ended->message);
  const char *refusal = karat_text_at(answer->message, "error");
  return !refusal[0] || KARAT_FAIL(error, "%s", refusal);
}
