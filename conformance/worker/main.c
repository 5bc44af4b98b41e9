// The worker: loads one port and runs the calls that arrive on standard input. It needs only libc,
// so that it builds for any target that a port does.
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "conformance/worker/execute.h"
#include "conformance/worker/link.h"
#include "conformance/worker/load.h"

int main(int argc, char **argv) {
  if (argc > 2 || isatty(STDIN_FILENO)) karat_worker_die("this program is started by `karat run`");
  karat_link_open();
  // A port may crash on thousands of cases.
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

  karat_bytes frame = {0};
  karat_begin_frame(&frame, KARAT_FRAME_GREETING);
  karat_put_int(&frame, KARAT_WIRE_VERSION);
  karat_end_frame(&frame);
  karat_link_send(&frame);

  static karat_port_info info;
  karat_port port = {0};
  karat_load_port(argv[1], &port, &info);
  // After the port, whose runtime may install handlers of its own.
  karat_watch_guards();
  karat_put_port_info(&frame, &info);
  karat_link_send(&frame);

  while (info.state == KARAT_PORT_READY && karat_link_receive(KARAT_FRAME_CALL, &frame)) {
    karat_call call;
    karat_placements placements;
    if (!karat_get_call(&frame, &call, &placements))
      karat_worker_die("the driver sent a malformed call");
    karat_execute(karat_find_kernel(&info, &call), port.memory, &call, &placements);
  }
  if (info.state == KARAT_PORT_READY && port.close) port.close();
  karat_bytes_free(&frame);
  return 0;
}
