// All that one port's cases have shown, from which its findings are made.
#ifndef KARAT_CONFORMANCE_DIAGNOSIS_LEDGER_H_
#define KARAT_CONFORMANCE_DIAGNOSIS_LEDGER_H_

#include "conformance/diagnosis/cluster.h"

typedef struct karat_ledger {
  GPtrArray *clusters;
  int64_t ran[KARAT_OP_COUNT];
  karat_traits columns[KARAT_OP_COUNT];
  GArray *passes;                     // Of karat_row.
  GPtrArray *passed[KARAT_OP_COUNT];  // A sample of specimens.
} karat_ledger;

karat_ledger *karat_ledger_new(void);
void karat_ledger_free(karat_ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(karat_ledger, karat_ledger_free)

// A case that was unsupported or waived is neither a failure nor a pass.
void karat_ledger_add(karat_ledger *ledger, karat_specimen *specimen, karat_level level);

#endif  // KARAT_CONFORMANCE_DIAGNOSIS_LEDGER_H_
