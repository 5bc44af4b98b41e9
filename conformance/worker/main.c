// The worker: loads one port and runs the calls that arrive on standard input. It needs only libc,
// so that it builds for any target that a port does.
#include <unistd.h>

#include "conformance/worker/link.h"
#include "conformance/worker/serve.h"

int main(int argc, char **argv) {
  if (argc > 2 || isatty(STDIN_FILENO)) karat_worker_die("this program is started by `karat run`");
  karat_worker_serve(argv[1], argv[1] ? argv[1] : "/proc/self/exe");
  return 0;
}
