// The rows that a user's own operations add to the table (docs/own-operations.md). The driver adds
// them before any thread or worker starts, and sends each worker what it needs of them.
#ifndef KARAT_CONFORMANCE_WIRE_USER_OPS_H_
#define KARAT_CONFORMANCE_WIRE_USER_OPS_H_

#include "conformance/wire/bytes.h"
#include "karat/ops.h"

#define KARAT_USER_PREFIX "user."
#define KARAT_MAX_PARAMS 12

static inline bool karat_is_user_op(karat_op op) { return op >= KARAT_OP_COUNT; }

// The built-in operations and those that have been added.
karat_op karat_op_count(void);

// Returns its number, or -1 if the table is full. What the row points to must stay.
karat_op karat_add_user_op(karat_op_info row);

// With or without the prefix. -1 if there is none.
karat_op karat_user_op_named(const char *name);

void karat_put_user_ops(karat_bytes *bytes);
bool karat_get_user_ops(karat_bytes *bytes);

// A worker has no signature to plan by, so a call of such an operation brings its outputs' shapes.
void karat_put_user_plan(karat_bytes *bytes, const karat_call *call);
void karat_get_user_plan(karat_bytes *bytes, karat_call *call);

#endif  // KARAT_CONFORMANCE_WIRE_USER_OPS_H_
