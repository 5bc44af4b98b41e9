// Answers a question on an output that is too large to send.
#ifndef KARAT_CONFORMANCE_WORKER_WINDOW_H_
#define KARAT_CONFORMANCE_WORKER_WINDOW_H_

#include "conformance/wire/messages.h"

void karat_send_window(const karat_tensor *output, const karat_window_request *window);

#endif  // KARAT_CONFORMANCE_WORKER_WINDOW_H_
