#include "conformance/worker/window.h"

#include <stdlib.h>
#include <string.h>

#include "conformance/worker/link.h"

static bool lies_inside(const karat_tensor *output, const karat_window_request *window) {
  const int64_t count = karat_element_count(output);
  return output->data && window->first >= 0 && window->length > 0 && window->runs > 0 &&
         window->pitch >= window->length && window->length <= count - window->first &&
         window->runs - 1 <= (count - window->first - window->length) / window->pitch;
}

void karat_send_window(const karat_tensor *output, const karat_window_request *window) {
  static karat_bytes frame;
  if (!lies_inside(output, window)) karat_worker_die("the driver asked for a window of nothing");
  karat_tensor elements = {.dtype = output->dtype,
                           .shape = KARAT_LIST(window->runs * window->length)};
  if (window->with_elements) {
    const size_t element = karat_dtype_size(output->dtype), size = (size_t)window->length * element;
    elements.data = malloc(karat_byte_count(&elements));
    if (!elements.data) karat_worker_die("out of memory");
    for (int64_t run = 0; run < window->runs; run++) {
      memcpy((char *)elements.data + (size_t)run * size,
             (const char *)output->data + (size_t)(window->first + run * window->pitch) * element,
             size);
    }
  }
  karat_put_window(&frame, karat_window_digest(output, window), &elements);
  karat_link_send(&frame);
  free(elements.data);
}
