#include "conformance/driver/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int caught;

static void on_signal(int number) { caught = number; }

void karat_defer_interrupts(void) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  const struct sigaction action = {.sa_handler = on_signal,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    struct sigaction present;
    // As under nohup, one that is ignored stays so.
    if (sigaction(signals[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
      (void)sigaction(signals[i], &action, NULL);
  }
}

bool karat_is_interrupted(void) { return caught != 0; }

void karat_resume_interrupt(void) {
  if (caught) (void)raise(caught);
}
