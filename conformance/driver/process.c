#include "conformance/driver/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/base/interrupt.h"
#include "conformance/driver/spawn.h"
#include "conformance/wire/messages.h"

#define MILLISECONDS_BETWEEN_LOOKS 100
#define LOOKS_FOR_LAST_WORDS 10
#define SET_PIPE_SIZE \
  1031  // Linux's F_SETPIPE_SZ, which its C library names only with _GNU_SOURCE.

bool karat_process_start(karat_process *process, char **command, GError **error) {
  int pipes[3];
  if (!karat_spawn(command, &process->pid, pipes, error)) return false;
  process->to_worker = pipes[0];
  process->from_worker = pipes[1];
  process->printing = pipes[2];
  for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++) fcntl(pipes[i], F_SETFL, O_NONBLOCK);
  // Then most answers fit, and the worker need not wait for the driver between placements.
  (void)fcntl(process->from_worker, SET_PIPE_SIZE, KARAT_PIPE_BYTES);
  (void)fcntl(process->to_worker, SET_PIPE_SIZE, KARAT_PIPE_BYTES);
  process->unsent = g_byte_array_new();
  process->unsent_from = 0;
  karat_printing_clear(&process->printed);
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
  if (count > 0) karat_printing_add(&process->printed, text, (size_t)count);
}

// Waits a while for these pipes, of which any may be -1, collecting what is printed. Returns
// whether there is room to write.
static bool wait_for(karat_process *process, int readable, int writable, int milliseconds) {
  struct pollfd watched[] = {
      {process->printing, POLLIN, 0}, {readable, POLLIN, 0}, {writable, POLLOUT, 0}};
  if (poll(watched, G_N_ELEMENTS(watched), milliseconds) > 0 && watched[0].revents)
    karat_process_drain(process);
  return watched[2].revents;
}

static bool is_late(const karat_process *process) {
  return g_get_monotonic_time() >= process->deadline || karat_is_interrupted();
}

// Without WNOWAIT the id could be reused before its group is killed.
static bool has_ended(const karat_process *process) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

// Returns how many bytes are dealt with. Those for a worker that has gone are dropped.
static size_t write_some(const karat_process *process, const uint8_t *data, size_t size) {
  // Only for now: the command should still end quietly when its own output is closed.
  sigset_t broken_pipe, previous;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &previous);
  const ssize_t count = write(process->to_worker, data, size);
  const bool gone = count < 0 && errno != EAGAIN && errno != EINTR;
  if (count < (ssize_t)size) sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return gone ? size : (size_t)MAX(count, 0);
}

// Returns whether any is left.
static bool write_unsent(karat_process *process) {
  GByteArray *unsent = process->unsent;
  if (unsent->len == 0) return false;
  process->unsent_from +=
      write_some(process, unsent->data + process->unsent_from, unsent->len - process->unsent_from);
  if (process->unsent_from >= unsent->len / 2) {
    g_byte_array_remove_range(unsent, 0, (guint)process->unsent_from);
    process->unsent_from = 0;
  }
  return unsent->len > 0;
}

void karat_process_send(karat_process *process, const void *data, size_t size) {
  const uint8_t *bytes = data;
  size_t done = 0;
  for (bool room = !write_unsent(process); room;) {
    done += write_some(process, bytes + done, size - done);
    room = done < size &&
           wait_for(process, process->from_worker, process->to_worker, MILLISECONDS_BETWEEN_LOOKS);
  }
  g_byte_array_append(process->unsent, bytes + done, (guint)(size - done));
}

static karat_transfer receive(karat_process *process, karat_bytes *bytes, size_t size) {
  if (!karat_bytes_resize(bytes, size)) g_error("out of memory");
  // A child of the port can hold the pipes open after the worker has gone.
  bool ended = false;
  for (size_t done = 0, waits = 0; done < size;) {
    const bool sending = write_unsent(process);
    const ssize_t count = read(process->from_worker, bytes->data + done, size - done);
    if (count > 0) {
      done += (size_t)count;
      waits = 0;
      continue;
    }
    if (count == 0 || ended || (errno != EAGAIN && errno != EINTR)) {
      bytes->size = done;
      return KARAT_CLOSED;
    }
    ended = waits++ >= LOOKS_FOR_LAST_WORDS && has_ended(process);
    if (ended) continue;
    if (is_late(process)) return KARAT_LATE;
    wait_for(process, process->from_worker, sending ? process->to_worker : -1,
             MILLISECONDS_BETWEEN_LOOKS);
  }
  return KARAT_TRANSFERRED;
}

karat_transfer karat_process_receive(karat_process *process, size_t limit, int64_t *type,
                                     karat_bytes *payload) {
  for (;;) {
    const karat_transfer outcome = receive(process, payload, KARAT_FRAME_HEADER_SIZE);
    if (outcome != KARAT_TRANSFERRED) return outcome;
    *type = karat_get_int(payload);
    const int64_t size = karat_get_between(payload, 0, (int64_t)limit);
    if (payload->broken) return KARAT_GARBLED;
    if (*type != KARAT_FRAME_MARK || size > 0) return receive(process, payload, (size_t)size);
    if (is_late(process)) return KARAT_LATE;
  }
}

bool karat_process_has_spoken(const karat_process *process) {
  return poll(&(struct pollfd){process->from_worker, POLLIN, 0}, 1, 0) > 0;
}

char *karat_process_stop(karat_process *process, double seconds) {
  close(process->to_worker);
  karat_process_allow(process, seconds);
  g_clear_pointer(&process->unsent, g_byte_array_unref);
  // Answers that are no longer wanted may be what it waits to write.
  for (char unwanted[1 << 16]; !has_ended(process) && !is_late(process);) {
    if (read(process->from_worker, unwanted, sizeof unwanted) <= 0) wait_for(process, -1, -1, 1);
  }
  const bool ended = has_ended(process);
  kill(-process->pid, SIGKILL);
  kill(process->pid, SIGKILL);  // In case it has left its group.
  int status = 0;
  waitpid(process->pid, &status, 0);
  while (waitpid(-process->pid, NULL, 0) > 0) continue;
  process->pid = 0;

  karat_process_drain(process);
  close(process->from_worker);
  if (process->printing >= 0) close(process->printing);
  process->printing = -1;
  if (!ended) return g_strdup("closed the wire");
  if (WIFEXITED(status)) return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
  return g_strdup_printf("died of signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
}
