#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/planted/blind/blind.h"
#include "conformance/planted/planted.h"

karat_change_id karat_planted;

static const karat_planted_family *const families[] = {
#define FAMILY(name) &karat_planted_##name,
#include "conformance/families/all.inc"
#undef FAMILY
};

static karat_status run_family(karat_call *call) {
  return karat_planted_large(families[karat_ops[call->op].family]->run, call);
}

static karat_status run(karat_call *call) {
  const karat_run_function blind = karat_blind_run(karat_planted, call->op);
  return blind ? blind(call) : karat_planted_around(run_family, call);
}

static karat_status refuse_to_open(karat_device *device) {
  (void)snprintf(device->note, sizeof device->note,
                 "KARAT_PLANTED is '%s', which docs/traceability.md does not list",
                 getenv("KARAT_PLANTED"));
  return KARAT_FAILED;
}

const karat_port *karat_get_port(void) {
  static karat_kernel kernels[KARAT_OP_COUNT];
  static karat_port port = {KARAT_PORT_KERNELS(kernels)};
  const char *chosen = getenv("KARAT_PLANTED");
  port.open = chosen ? refuse_to_open : NULL;
  for (karat_change_id id = 0; chosen && id < KARAT_CHANGE_COUNT; id++) {
    if (strcmp(chosen, karat_changes[id].name) != 0) continue;
    karat_planted = id;
    port.open = NULL;
  }
  port.name = karat_changes[karat_planted].name;

  const bool modest =
      karat_planted != KARAT_UNCHANGED && karat_changes[karat_planted].kind == KARAT_VARIANT;
  for (karat_op op = 0; op < KARAT_OP_COUNT; op++) {
    const karat_planted_family *family = families[karat_ops[op].family];
    kernels[op] = (karat_kernel){.op = op,
                                 .level = modest ? KARAT_BOUNDED : KARAT_EXACT,
                                 .plan = family->plan,
                                 .run = run,
                                 .flushes_subnormals = IS(pool_declares_flushing) ||
                                                       IS(winograd_declares_flushing) ||
                                                       IS(copy_flushes_as_declared),
                                 .optional_outputs = true};
    // A blind fault is a whole kernel, and takes only dense tensors.
    if (family->declare && !karat_blind_run(karat_planted, op)) family->declare(&kernels[op]);
  }
  return &port;
}
