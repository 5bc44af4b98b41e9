// The reference's results, kept from one port of a run for the next.
#ifndef KARAT_CONFORMANCE_SUITE_KEPT_RESULTS_H_
#define KARAT_CONFORMANCE_SUITE_KEPT_RESULTS_H_

#include "conformance/cases/case.h"

// None is kept until this is called, and from then on each id must stand for one call.
void karat_keep_results(void);

// Keeps the outputs of a call if they took long for their size, as far as there is room.
void karat_offer_result(const char *id, const karat_call *computed, int64_t microseconds);

// If that case's outputs are kept, gives its call a copy of them as karat_expect() would.
bool karat_recall_result(const char *id, karat_call *call, karat_status *status);

#endif  // KARAT_CONFORMANCE_SUITE_KEPT_RESULTS_H_
