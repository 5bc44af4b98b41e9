// Whether a kernel leaves the floating-point mode as it found it (GEN-9).
#ifndef KARAT_CONFORMANCE_WORKER_MODE_H_
#define KARAT_CONFORMANCE_WORKER_MODE_H_

#include "conformance/wire/messages.h"

// Takes the present mode as the one that kernels find.
void karat_mode_remember(void);

// If the mode has changed, says how in `pass` and puts it back.
void karat_mode_check(karat_placement_report *report);

#endif  // KARAT_CONFORMANCE_WORKER_MODE_H_
