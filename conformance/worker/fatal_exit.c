#include "conformance/worker/fatal_exit.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "conformance/worker/execute.h"
#include "conformance/worker/link.h"

#define MILLISECONDS_BETWEEN_LOOKS 50

static karat_bytes last_frame;
static pid_t watched;              // A child of the port inherits the handlers.
static struct sigaction port_own;  // What the port had set for SIGSEGV.

static void say_last(const karat_placement_report *report) {
  karat_put_placement_report(&last_frame, KARAT_FRAME_FAULT, report);
  karat_link_send(&last_frame);
}

static bool is_handled(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

// The fault is the kernel's own and the process is about to end, so formatting text is safe enough.
// The frame's buffer is already allocated.
static void on_signal(int number, siginfo_t *info, void *context) {
  karat_placement_report report = {0};
  if (number == SIGSEGV) karat_explain_access(info->si_addr, &report);
  // A runtime may use such faults, as a JVM does, or to map its own pages on demand.
  if (number == SIGSEGV && report.seen[0].breach == KARAT_NO_BREACH && is_handled(&port_own)) {
    const struct sigaction own = port_own;
    if (own.sa_flags & (int)SA_RESETHAND) port_own.sa_handler = SIG_DFL;
    if (own.sa_flags & SA_SIGINFO) {
      own.sa_sigaction(number, info, context);
    } else {
      own.sa_handler(number);
    }
    return;
  }
  (void)signal(number, SIG_DFL);
  (void)snprintf(report.path, sizeof report.path, "died of signal %d (%s)", number,
                 strsignal(number));
  if (getpid() == watched) say_last(&report);
  (void)raise(number);
}

void karat_watch_port(void) {
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  watched = getpid();
  bool ready = karat_bytes_resize(&last_frame, 0) && sigaction(SIGSEGV, NULL, &port_own) == 0;
  for (size_t i = 0; ready && i < sizeof fatal / sizeof *fatal; i++) {
    struct sigaction action;
    ready = sigaction(fatal[i], NULL, &action) == 0;
    // The guard pages need the first. A runtime that handles another may recover from it.
    if (!ready || (fatal[i] != SIGSEGV && action.sa_handler != SIG_DFL)) continue;
    action.sa_sigaction = on_signal;
    action.sa_flags = (action.sa_flags | SA_SIGINFO) & ~(int)SA_RESETHAND;
    ready = sigaction(fatal[i], &action, NULL) == 0;
  }
  if (!ready) karat_worker_die("cannot watch the guard pages");
}

bool karat_watch_worker(void) {
  const pid_t worker = getpid();
  int lifeline[2];
  if (pipe(lifeline) != 0) return false;
  const pid_t watcher = fork();
  close(lifeline[watcher == 0]);
  if (watcher != 0) return fcntl(lifeline[1], F_SETFD, FD_CLOEXEC) == 0 && watcher > 0;

  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  struct pollfd ends[] = {{lifeline[0], 0, 0}, {karat_link_give_up_input(), 0, 0}};
  // A child of the port may hold the lifeline.
  while (poll(ends, 2, MILLISECONDS_BETWEEN_LOOKS) <= 0 && getppid() == worker) continue;
  if (!ends[1].revents) {
    say_last(&(karat_placement_report){0});
  } else if (getppid() == worker) {
    kill(worker, SIGKILL);
  }
  _exit(0);
}
