#include "conformance/driver/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRINTED_BYTES_KEPT 4096

// A group of its own lets one signal end a launcher's children too. It also hides the worker from
// Ctrl-C, so it has to die with the driver.
static void in_child(void *unused) {
  (void)unused;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool karat_process_start(karat_process *process, char **command, GError **error) {
  if (!g_spawn_async_with_pipes(
          NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, in_child, NULL,
          &process->pid, &process->to_worker, &process->from_worker, &process->printing, error)) {
    return false;
  }
  const int pipes[] = {process->to_worker, process->from_worker, process->printing};
  for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++) fcntl(pipes[i], F_SETFL, O_NONBLOCK);
  return true;
}

void karat_process_allow(karat_process *process, double seconds) {
  process->deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

// One read takes all that a pipe holds, and no more: a port may print without end.
void karat_process_drain(karat_process *process) {
  char text[1 << 16];
  const ssize_t count = process->printing < 0 ? -1 : read(process->printing, text, sizeof text);
  if (count == 0) {
    close(process->printing);
    process->printing = -1;
  }
  for (ssize_t i = 0; i < count && process->printed->len < PRINTED_BYTES_KEPT; i++) {
    if (text[i]) g_string_append_c(process->printed, text[i]);
  }
}

// Waits a while for a pipe, or with -1 for nothing, collecting what is printed. False once late.
static bool wait_for(karat_process *process, int pipe, short events, int most_milliseconds) {
  const gint64 left = process->deadline - g_get_monotonic_time();
  if (left <= 0) return false;
  struct pollfd watched[] = {{pipe, events, 0}, {process->printing, POLLIN, 0}};
  if (poll(watched, 2, (int)MIN(left / 1000 + 1, most_milliseconds)) > 0 && watched[1].revents)
    karat_process_drain(process);
  return true;
}

// Without WNOWAIT the id could be reused before its group is killed.
static bool has_ended(const karat_process *process) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

static ssize_t write_quietly(int pipe, const void *data, size_t size) {
  // Only for now: the command should still end quietly when its own output is closed.
  void (*previous)(int) = signal(SIGPIPE, SIG_IGN);
  const ssize_t count = write(pipe, data, size);
  const int cause = errno;
  (void)signal(SIGPIPE, previous);
  errno = cause;
  return count;
}

static karat_transfer transfer(karat_process *process, bool sending, uint8_t *data, size_t size) {
  const int pipe = sending ? process->to_worker : process->from_worker;
  // A child of the port can hold the pipes open after the worker has gone.
  bool ended = false;
  for (size_t done = 0, waits = 0; done < size;) {
    const ssize_t count = sending ? write_quietly(pipe, data + done, size - done)
                                  : read(pipe, data + done, size - done);
    if (count > 0) {
      done += (size_t)count;
      waits = 0;
      continue;
    }
    if (count == 0 || ended || (errno != EAGAIN && errno != EINTR)) return KARAT_CLOSED;
    ended = waits++ > 0 && has_ended(process);
    if (!ended && !wait_for(process, pipe, sending ? POLLOUT : POLLIN, 100)) return KARAT_LATE;
  }
  return KARAT_TRANSFERRED;
}

karat_transfer karat_process_send(karat_process *process, const karat_bytes *frame) {
  if (frame->broken) g_error("out of memory");
  return transfer(process, true, frame->data, frame->size);
}

static karat_transfer receive(karat_process *process, karat_bytes *bytes, size_t size) {
  if (!karat_bytes_resize(bytes, size)) g_error("out of memory");
  return transfer(process, false, bytes->data, size);
}

karat_transfer karat_process_receive(karat_process *process, size_t limit, int64_t *type,
                                     karat_bytes *payload) {
  const karat_transfer outcome = receive(process, payload, KARAT_FRAME_HEADER_SIZE);
  if (outcome != KARAT_TRANSFERRED) return outcome;
  *type = karat_get_int(payload);
  const int64_t size = karat_get_between(payload, 0, (int64_t)limit);
  return payload->broken ? KARAT_GARBLED : receive(process, payload, (size_t)size);
}

char *karat_process_stop(karat_process *process, double seconds) {
  close(process->to_worker);
  karat_process_allow(process, seconds);
  while (!has_ended(process) && wait_for(process, -1, 0, 1)) continue;
  const bool ended = has_ended(process);
  kill(-process->pid, SIGKILL);
  kill(process->pid, SIGKILL);  // In case it has left its group.
  int status = 0;
  waitpid(process->pid, &status, 0);
  process->pid = 0;

  karat_process_drain(process);
  close(process->from_worker);
  if (process->printing >= 0) close(process->printing);
  process->printing = -1;
  if (!ended) return g_strdup("closed the wire");
  if (WIFEXITED(status)) return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
  return g_strdup_printf("died of signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
}
