#include "conformance/conventions/conventions.h"

static bool ignores_dilation_in_pad_limit(const karat_evidence *evidence) {
  if (evidence->status != KARAT_OK || evidence->result->status != KARAT_PADDING_TOO_LARGE)
    return false;
  const karat_pool_params *params = &evidence->call->params.pool;
  for (int side = 0; side < 4; side++) {
    if (params->padding[side] >= params->kernel[side % 2]) return true;
  }
  return false;
}

static bool refuses_empty_input(const karat_evidence *evidence) {
  return karat_is_refused(evidence) && karat_element_count(&evidence->call->inputs[0]) == 0;
}

const karat_convention karat_pool_refusal_conventions[] = {
    {"pad-below-kernel", "a pad must be less than the kernel, whatever the dilation",
     .explains = ignores_dilation_in_pad_limit},
    {"empty-refused", "an empty input is an error", .explains = refuses_empty_input},
    {0},
};
