// Faults that any kernel can have: around.c.
#define ANY_LENGTH "philox_block/* random_{bits,int,uniform,normal,truncated_normal}/* " \
  "{slice,strided_slice,sparse_to_dense,sparse_reorder}/* {max,avg}_pool2d/* " \
  "winograd_{input,filter,output,conv2d}/* rms_norm/* cast/* " \
  "{matmul,quantized_matmul,conv2d,quantized_conv2d}/* " \
  "{layer_norm,softmax,activation,rope,attention,paged_attention}/*"
// The floats of quantize and dequantize are whole blocks, and so whole vectors.
#define WITH_OUTPUTS ANY_LENGTH " {quantize,dequantize}/*"
#define EVERY WITH_OUTPUTS " sparse_validate/*"

FAULT(loses_error_and_gives_zeros, 10, "GEN-6", WITH_OUTPUTS, "ml-explore/mlx/pull/4102",
      "An error is lost, and the output is zeros")
FAULT(passes_input_through, 12, "GEN-6",
      "{max,avg}_pool2d/* winograd_{input,filter,output,conv2d}/*", NULL,
      "The output starts with a copy of the input")
FAULT(skips_last_element, 4, "GEN-6", WITH_OUTPUTS, NULL, "The last element is never written")
FAULT(assumes_output_is_zero, 10, "GEN-6", WITH_OUTPUTS, NULL,
      "The result is merged into what the output held")
FAULT(launches_empty_grid, 5, "GEN-6", WITH_OUTPUTS, NULL,
      "An empty output launches no threads, which is an error")
FAULT(stores_whole_last_vector, 2, "GEN-3", ANY_LENGTH " quantize/*", NULL,
      "The last store is a whole vector, past the end")
FAULT(blends_last_vector, 2, "GEN-3",
      "random_uniform/* {slice,sparse_to_dense,max_pool2d,winograd_output}/*", NULL,
      "The last vector is blended: bytes past the end are read and written back")
FAULT(loads_whole_last_vector, 2, "GEN-3", ANY_LENGTH " {sparse_validate,dequantize}/*", NULL,
      "The last load is a whole vector, whose spare lanes go unused")
FAULT(prefetches_by_loading, 2, "GEN-3", EVERY, NULL,
      "The next iteration's load is issued even after the last")
FAULT(loads_element_before, 2, "GEN-3", EVERY, NULL, "A load starts one element early")
FAULT(borrows_input_as_sentinel, 2, "GEN-4", EVERY, NULL,
      "An input's last byte is overwritten, and put back")
FAULT(uses_input_as_workspace, 2, "GEN-4", EVERY, NULL, "An input is left changed")
FAULT(remembers_result_by_address, 10, "GEN-8", EVERY, NULL,
      "A result is cached by the input's address and shape")
FAULT(leaves_flushing_on, 10, "GEN-9", EVERY, NULL,
      "Flushing of subnormals is switched on, and left on")
FAULT(sets_flushing_on_first_call, 10, "GEN-9", "avg_pool2d/*", NULL,
      "The first call switches flushing on for good")
FAULT(leaves_rounding_changed, 10, "GEN-9", EVERY, NULL, "The rounding is left towards zero")

#undef ANY_LENGTH
#undef WITH_OUTPUTS
#undef EVERY
