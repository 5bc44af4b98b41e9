// The process that runs the formulas. tools/python/karat/_user/server.py is its other end.
#ifndef KARAT_CONFORMANCE_FORMULAS_LINK_H_
#define KARAT_CONFORMANCE_FORMULAS_LINK_H_

#include "conformance/base/error.h"
#include "conformance/base/json.h"
#include "karat/ops.h"

typedef struct karat_answer {
  json_t *message;
  int count;
  karat_tensor tensors[KARAT_MAX_TENSORS];  // With data of their own.
} karat_answer;

void karat_answer_clear(karat_answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(karat_answer, karat_answer_clear)

// Takes the message over. Any thread may ask, but the first must outlive the others. An error
// continues the words "the formula". After one that ends the process, every later question gets it.
bool karat_ask(json_t *message, int count, const karat_tensor *tensors, double seconds,
               karat_answer *answer, GError **error);

#endif  // KARAT_CONFORMANCE_FORMULAS_LINK_H_
