// The worker: loads one port and runs the calls that arrive on standard input. It needs only libc,
// so that it builds for any target that a port does.
#include <stdlib.h>
#include <unistd.h>

#include "conformance/worker/demise.h"
#include "conformance/worker/link.h"
#include "conformance/worker/serve.h"

int main(int argc, char **argv) {
  if (argc > 2 || isatty(STDIN_FILENO)) karat_worker_die("this program is started by `karat run`");
  if (getenv("SSH_CONNECTION")) karat_watch_driver();
  karat_worker_serve(argv[1]);
  return 0;
}
