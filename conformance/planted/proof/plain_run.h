// Runs a planted port as an ordinary unit test would: in aligned and zeroed memory, with four
// threads.
#ifndef KARAT_CONFORMANCE_PLANTED_PROOF_PLAIN_RUN_H_
#define KARAT_CONFORMANCE_PLANTED_PROOF_PLAIN_RUN_H_

#include "conformance/cases/choice.h"
#include "conformance/planted/catalogue.h"

typedef struct karat_plain_call {
  karat_call call;  // With the reference's outputs.
  karat_status status;
  const void *context;  // For whoever judges it.
} karat_plain_call;

// Takes over a call that has its inputs, runs the reference, and appends it to an array.
void karat_add_plain_call(GArray *all, karat_call call, const void *context);

// Visits the cases of each call in a text, until the visitor is false for that call. The text is as
// --call takes it, but {a,b} makes two of one.
void karat_walk_typed_calls(const char *text, karat_visitor visit, void *context);

typedef bool (*karat_acceptor)(const karat_kernel *kernel, const karat_plain_call *one,
                               const karat_call *ran);

// Whether the port with this change crashes, or is not accepted, on a call that the change
// concerns.
bool karat_fails_plain_calls(const karat_change *change, const GArray *all, karat_acceptor accepts);

#endif  // KARAT_CONFORMANCE_PLANTED_PROOF_PLAIN_RUN_H_
