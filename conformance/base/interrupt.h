// Ctrl-C, SIGTERM and SIGHUP, put off until a report has been written.
#ifndef KARAT_CONFORMANCE_BASE_INTERRUPT_H_
#define KARAT_CONFORMANCE_BASE_INTERRUPT_H_

#include <stdbool.h>

// From now on the first such signal only ends every wait for a worker. Another, seconds later, is
// fatal.
void karat_defer_interrupts(void);

// From now on the process goes on if nobody reads what it prints, as after `| head`.
void karat_outlive_output(void);
bool karat_output_was_closed(void);

bool karat_is_interrupted(void);

// Ends the process by the signal that was put off, if any.
void karat_resume_interrupt(void);

#endif  // KARAT_CONFORMANCE_BASE_INTERRUPT_H_
