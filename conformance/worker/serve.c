#include "conformance/worker/serve.h"

#include <stdio.h>
#include <sys/resource.h>

#include "conformance/worker/execute.h"
#include "conformance/worker/fatal_exit.h"
#include "conformance/worker/link.h"
#include "conformance/worker/load.h"
#include "conformance/worker/mode.h"
#include "conformance/worker/threads.h"
#include "conformance/worker/timing.h"
#include "conformance/worker/window.h"

// A file that cannot be read looks empty.
static void send_image(const char *path, karat_bytes *frame) {
  static char chunk[KARAT_IMAGE_CHUNK];
  FILE *file = fopen(path, "rb");
  for (size_t size = 1; size > 0;) {
    size = file ? fread(chunk, 1, sizeof chunk, file) : 0;
    karat_begin_frame(frame, KARAT_FRAME_IMAGE);
    karat_put_tensor(frame, &(karat_tensor){KARAT_U8, KARAT_LIST((int64_t)size), .data = chunk});
    karat_end_frame(frame);
    karat_link_send(frame);
  }
  if (file) (void)fclose(file);
}

static void serve(const char *file, const karat_port_info *info, const karat_memory *memory,
                  int64_t type, karat_bytes *frame) {
  static karat_request request;
  karat_window_request window;
  karat_timed_round round;
  if (type == KARAT_FRAME_MARK) {
    (void)fwrite(KARAT_MARK, 1, KARAT_FRAME_HEADER_SIZE, stderr);
    (void)fflush(stderr);
  } else if (type == KARAT_FRAME_IMAGE) {
    send_image(file, frame);
  } else if (type == KARAT_FRAME_WINDOW && karat_get_window_request(frame, &window)) {
    karat_send_window(karat_held_output(window.output), &window);
  } else if (type == KARAT_FRAME_ROUND && karat_get_round(frame, &round)) {
    karat_time_round(&round);
  } else if (type == KARAT_FRAME_STAGE && karat_get_request(frame, &request)) {
    karat_stage_for_timing(karat_find_kernel(info, &request.call), memory, &request);
  } else if ((type == KARAT_FRAME_CALL || type == KARAT_FRAME_EARLIER_CALL) &&
             karat_get_request(frame, &request)) {
    (type == KARAT_FRAME_CALL ? karat_execute : karat_execute_earlier_call)(
        karat_find_kernel(info, &request.call), memory, &request);
  } else {
    karat_worker_die("the driver sent a malformed frame");
  }
}

void karat_worker_serve(const char *library, const char *file) {
  karat_link_open();
  // A port may crash on thousands of cases.
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

  karat_bytes frame = {0};
  karat_begin_frame(&frame, KARAT_FRAME_GREETING);
  karat_put_int(&frame, KARAT_WIRE_VERSION);
  karat_end_frame(&frame);
  karat_link_send(&frame);

  int64_t first = 0;
  if (!karat_link_receive(&first, &frame) || first != KARAT_FRAME_START)
    karat_worker_die("the driver did not start it; build both from one release");
  // Before the port is loaded, whose threads and devices a child could not share.
  const bool watched = karat_get_bool(&frame) && karat_watch_worker();
  if (!karat_get_user_ops(&frame)) karat_worker_die("the driver sent a malformed frame");

  static karat_port_info info;
  karat_port port = {0};
  karat_threads_prepare();
  karat_load_port(library, &port, &info);
  if (info.state == KARAT_PORT_READY) info.one_thread = karat_threads_find(library) == 1;
  karat_mode_remember();
  // After the port, whose runtime may install handlers of its own.
  karat_watch_port();
  info.watched = watched;
  karat_put_port_info(&frame, &info);
  karat_link_send(&frame);

  for (int64_t type; info.state == KARAT_PORT_READY && karat_link_receive(&type, &frame);)
    serve(file, &info, port.memory, type, &frame);
  if (info.state == KARAT_PORT_READY && port.close) port.close();
  karat_bytes_free(&frame);
}
