// The kernels of oneDNN's adapter that work on rows or on single elements.
#ifndef KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_ROWS_H_
#define KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_ROWS_H_

#include "karat/port.h"

karat_status normalize(karat_call *call);  // Both norms.
karat_status softmax(karat_call *call);
karat_status activate(karat_call *call);

#endif  // KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_ROWS_H_
