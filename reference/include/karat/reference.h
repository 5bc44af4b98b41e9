// The scalar reference, which gives the spec's result for any call:
//
//   karat_call call;
//   karat_call_init(&call, KARAT_MAX_POOL2D);
//   ... set the parameters, and the type, shape and data of each input ...
//   karat_status status = karat_plan(&call);
//   ... point each output's data at karat_byte_count() bytes ...
//   if (status == KARAT_OK) status = karat_reference_run(&call);
#ifndef KARAT_REFERENCE_H_
#define KARAT_REFERENCE_H_

#include "karat/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

// The errors of a planned call that depend on its inputs' elements. It needs no outputs.
karat_status karat_reference_screen(karat_call *call);

// Screens a planned call, then writes its outputs: a view's elements too, and an optional output if
// its `data` is not NULL. Returns KARAT_FAILED if memory runs out.
karat_status karat_reference_run(karat_call *call);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_REFERENCE_H_
