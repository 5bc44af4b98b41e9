#include "conformance/base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <time.h>

// `timeout` sends its signal to the process and then to its group, and a person may press twice.
#define SECONDS_FOR_ONE_INTERRUPT 2

static atomic_int caught;
static atomic_long caught_at;
static atomic_bool output_closed;

static void end_by(int number) {
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}

static void on_signal(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (!caught) {
    caught_at = now.tv_sec;
    caught = number;
  } else if (now.tv_sec - caught_at > SECONDS_FOR_ONE_INTERRUPT) {
    end_by(number);
  }
}

static void on_broken_pipe(int number) { output_closed = number; }

// With a handler, since a worker would inherit SIG_IGN.
void karat_outlive_output(void) {
  (void)sigaction(SIGPIPE,
                  &(struct sigaction){.sa_handler = on_broken_pipe, .sa_flags = SA_RESTART}, NULL);
}

bool karat_output_was_closed(void) { return output_closed; }

void karat_defer_interrupts(void) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    struct sigaction present;
    // As under nohup, one that is ignored stays so.
    if (sigaction(signals[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
      (void)sigaction(signals[i], &action, NULL);
  }
}

bool karat_is_interrupted(void) { return caught != 0; }

void karat_resume_interrupt(void) {
  if (caught) end_by(caught);
}
