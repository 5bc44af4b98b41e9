// The attention of oneDNN's adapter.
#ifndef KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_ATTENTION_H_
#define KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_ATTENTION_H_

#include "karat/port.h"

karat_status attend(karat_call *call);

#endif  // KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_ATTENTION_H_
