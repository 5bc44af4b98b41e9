// Ctrl-C, SIGTERM and SIGHUP, put off until a report has been written.
#ifndef KARAT_CONFORMANCE_DRIVER_INTERRUPT_H_
#define KARAT_CONFORMANCE_DRIVER_INTERRUPT_H_

#include <stdbool.h>

// From now on the first such signal only ends every wait for a worker. A second one is fatal.
void karat_defer_interrupts(void);

bool karat_is_interrupted(void);

// Ends the process by the signal that was put off, if any.
void karat_resume_interrupt(void);

#endif  // KARAT_CONFORMANCE_DRIVER_INTERRUPT_H_
