#include "conformance/worker/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int from_driver = -1, to_driver = -1;

void karat_worker_die(const char *reason) {
  (void)fprintf(stderr, "karat worker: %s\n", reason);
  _exit(2);
}

void karat_link_open(void) {
  from_driver = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  to_driver = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  if (from_driver < 0 || to_driver < 0 || !freopen("/dev/null", "r", stdin) ||
      dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
    karat_worker_die("cannot take over standard input and output");
  }
  // Otherwise a port's last words would be lost in a crash, or turn up in a later case.
  (void)setvbuf(stdout, NULL, _IONBF, 0);
}

int karat_link_give_up_input(void) {
  close(from_driver);
  return to_driver;
}

static bool read_all(karat_bytes *bytes, uint64_t size) {
  if (size != (size_t)size || !karat_bytes_resize(bytes, (size_t)size))
    karat_worker_die("out of memory");
  for (size_t done = 0; done < size;) {
    const ssize_t count = read(from_driver, bytes->data + done, (size_t)size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += (size_t)count;
  }
  return true;
}

bool karat_link_receive(int64_t *type, karat_bytes *payload) {
  if (!read_all(payload, KARAT_FRAME_HEADER_SIZE)) return false;
  *type = karat_get_int(payload);
  return read_all(payload, (uint64_t)karat_get_int(payload));
}

void karat_link_send(const karat_bytes *frame) {
  if (frame->broken) karat_worker_die("out of memory");
  for (size_t done = 0; done < frame->size;) {
    const ssize_t count = write(to_driver, frame->data + done, frame->size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) karat_worker_die("cannot write to the driver");
    done += (size_t)count;
  }
}
