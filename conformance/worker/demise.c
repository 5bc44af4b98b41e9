#include "conformance/worker/demise.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "conformance/worker/execute.h"
#include "conformance/worker/link.h"

static karat_bytes last_frame;
static pid_t watched;  // A child of the port inherits the handlers.

static void say_last(const karat_pass *pass) {
  if (getpid() != watched) return;
  karat_put_pass(&last_frame, KARAT_FRAME_FAULT, pass);
  karat_link_send(&last_frame);
}

// The fault is the kernel's own and the process is about to end, so formatting text is safe enough.
// The frame's buffer is already allocated.
static void on_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  karat_pass pass = {0};
  if (number == SIGSEGV) karat_explain_access(info->si_addr, &pass);
  (void)snprintf(pass.path, sizeof pass.path, "died of signal %d (%s)", number, strsignal(number));
  say_last(&pass);
  (void)raise(number);
}

static void on_exit_called(void) { say_last(&(karat_pass){0}); }

void karat_watch_port(void) {
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  const struct sigaction action = {.sa_sigaction = on_signal,
                                   .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
  watched = getpid();
  bool ready = karat_bytes_resize(&last_frame, 0) && atexit(on_exit_called) == 0;
  for (size_t i = 0; ready && i < sizeof fatal / sizeof *fatal; i++) {
    struct sigaction present;
    ready = sigaction(fatal[i], NULL, &present) == 0;
    // The guard pages need the first. A runtime that handles another may recover from it.
    if (ready && (fatal[i] == SIGSEGV || present.sa_handler == SIG_DFL))
      ready = sigaction(fatal[i], &action, NULL) == 0;
  }
  if (!ready) karat_worker_die("cannot watch the guard pages");
}

void karat_release_port(void) { watched = 0; }

void karat_watch_driver(void) {
  const pid_t worker = getpid();
  int lifeline[2];
  if (pipe(lifeline) != 0) return;
  if (fork() != 0) {
    close(lifeline[0]);
    (void)fcntl(lifeline[1], F_SETFD, FD_CLOEXEC);
    return;
  }
  close(lifeline[1]);
  close(STDIN_FILENO);
  close(STDERR_FILENO);
  struct pollfd ends[] = {{lifeline[0], 0, 0}, {STDOUT_FILENO, 0, 0}};
  while (poll(ends, 2, -1) < 0 && errno == EINTR) continue;
  if (ends[1].revents && getppid() == worker) kill(worker, SIGKILL);
  _exit(0);
}
