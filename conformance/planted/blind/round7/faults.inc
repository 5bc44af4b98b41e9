BLIND(widening_loop_never_saturates, "QUANT-3", "cast/{f16,bf16,f8_e5m2}/*",
      "The unrolled loop of a widening cast keeps an infinity despite saturate")
BLIND(high_byte_of_nan_is_an_infinity, "QUANT-2", "cast/f16/*",
      "The vector path to e5m2 makes an infinity of a NaN whose payload is in its low byte")
BLIND(tail_converted_from_the_other_buffer, "QUANT-2", "cast/f32/*",
      "After an odd number of chunks, the tail of a large cast repeats the chunk before")
BLIND(maxima_shuffled_as_upper_halves, "QUANT-5", "quantize/{f32,f16}/*",
      "Whole tiles cut a maximum to 16 bits before the rules ceil and rceil round it up")
BLIND(lowest_mx_scale_taken_for_an_empty_block, "QUANT-6", "quantize/{f32,bf16}/*",
      "The vector path gives codes of zero to every block with the lowest MX scale")
BLIND(single_last_block_reduced_with_stale_lanes, "QUANT-5", "quantize/{f32,f16,bf16}/*",
      "The odd last block of a long nvfp4 row counts the block before in its maximum")
BLIND(maximum_survives_the_grid_stride, "QUANT-5", "quantize/{f32,f16,bf16}/*",
      "A block of mxfp8 counts the one 67,584 before it in its maximum")
BLIND(vector_of_scales_narrowed_without_subnormals, "QUANT-5", "quantize/{f32,f16,bf16}/*",
      "Whole vectors of 16 scales of q8_0 and q4_0 have zero for a subnormal")
BLIND(q8_scale_narrowed_for_packed_multiply, "QUANT-7", "dequantize/i8/*",
      "Whole tiles from q8_0 to bf16 round the scale to bf16 first")
BLIND(zero_bytes_shortcut_shared_with_q4, "QUANT-7", "dequantize/u8/*",
      "In a long q4_0 row, a block whose nibbles are all 0 gives zeros")
BLIND(tail_buffer_keeps_earlier_activations, "GEN-8", "matmul/{f16,bf16}/*",
      "An infinity or a NaN in an earlier call's tail of k spoils a row with a shorter tail")
BLIND(pair_packed_batches_overlap_for_odd_k, "PROD-1", "matmul/bf16/*",
      "With an odd k, half of a matrix's last row is overwritten by the next one's first")
BLIND(sum_starts_from_bias_over_a_zero_scale, "PROD-4",
      "matmul/{f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The tiles divide the bias by the scales, so a scale of zero gives a NaN")
BLIND(matrix_instruction_saturates_i32, "PROD-3", "matmul/{i8,u8}/*",
      "Whole tiles saturate a sum of i32 that should wrap")
BLIND(pipeline_prologue_outruns_short_k, "GEN-3", "matmul/{f16,bf16}/*",
      "Large tiles with a k of 32 or 64 load steps that lie past the end of b")
BLIND(e5m2fnuz_widened_as_high_byte_of_f16, "PROD-2", "matmul/f8_e5m2fnuz/*",
      "The tiles take factors of 32,768 or more for infinities or NaNs, and the NaN for zero")
BLIND(square_grid_has_more_cells_than_threads, "GEN-8",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "With 5, 7 or 10 threads, nobody writes the last cell of a large product")
BLIND(f32_bias_staged_in_the_operands_type, "PROD-4", "matmul/{f16,bf16}/*",
      "The tiles round a bias of f32 to the operands' type")
BLIND(kept_plan_not_keyed_on_transposition, "GEN-8", "matmul/{f32,f16,bf16}/*",
      "A call with the m, n and k of the one before gets its transpose_b too")
BLIND(peeled_rows_take_the_first_scales, "PROD-4",
      "matmul/{i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Up to eight rows after the last whole 128 get the scales of the first rows")
BLIND(large_activations_shifted_where_they_lie, "GEN-4", "matmul/i8/*",
      "Activations above 256 KiB are made unsigned in place, and put back afterwards")
BLIND(edge_kernel_ignores_the_skewed_pitch, "PROD-1", "matmul/f32/*",
      "Where 1,024 divides k, the rows after the last whole eight are read at the wrong pitch")
BLIND(halved_nan_scale_is_a_number, "PROD-5", "quantized_matmul/{f32,f16,bf16}/*",
      "The decode path for mxfp4 takes a scale that is a NaN for 2^128")
BLIND(tensor_scale_is_subnormal_as_a_half, "PROD-5", "quantized_matmul/f16/*",
      "The tiles for nvfp4 round the tensor's scale to f16, where a small one is subnormal")
BLIND(blocks_merged_on_the_weights_scales_alone, "PROD-5", "quantized_matmul/u8/*",
      "Two blocks of mxfp4 weights with one scale share the first activations' scale too")
BLIND(wide_loads_test_only_the_first_row, "GEN-5", "quantized_matmul/{f32,f16,bf16,u8}/*",
      "The decode path for aligned nvfp4 traps on rows with an odd number of blocks")
BLIND(negative_scale_smears_over_its_pair, "PROD-5", "quantized_matmul/{f32,f16,bf16,i8}/*",
      "In the tiles, a negative scale of q8_0 makes a NaN of the next column's")
BLIND(f32_output_reordered_in_a_half_buffer, "PROD-5", "quantized_matmul/{f16,bf16}/*",
      "Whole tiles round an output of f32 to the activations' type")
BLIND(stripe_turns_without_reloading_scales, "PROD-5", "quantized_matmul/{f16,bf16}/*",
      "A stripe of q4_0 tiles that turns into the next columns keeps the last scales")
BLIND(idle_activation_clamp_swallows_nan, "PROD-7", "conv2d/f32/*",
      "The pointwise kernel gives minus infinity for a NaN")
BLIND(space_to_batch_drops_the_partial_period, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "With a dilation of 4 or more, pixels after the last whole period count as padding")
BLIND(tap_row_pruned_by_its_two_ends, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "Deep layers drop a row of taps that is in the padding at the first and last outputs")
BLIND(tap_distances_kept_in_16_bits, "PROD-6", "conv2d/{f16,bf16}/*",
      "A tap that is 65,536 elements or more from the window's corner reads too early")
BLIND(column_strips_start_without_the_stride, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "With a stride of 2, output columns after the first 256 read too far to the left")
BLIND(pruned_filters_lose_their_bias, "PROD-7", "conv2d/{f32,f16,bf16}/*",
      "In a wide layer, a filter of zeros gives zero instead of its bias")
BLIND(image_size_overflows_24_bit_multiply, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "Images of 16 MiB or more, after the first, are read from the wrong place")
BLIND(first_vector_decides_on_one_multiplier, "PROD-9", "quantized_conv2d/i8/*",
      "If the first 16 multipliers are equal, every filter gets that one")
BLIND(stem_negates_zero_point_in_a_byte, "PROD-8", "quantized_conv2d/i8/*",
      "The stem takes an input zero point of -128 for 128")
BLIND(right_shift_of_tiny_multiplier_wraps, "PROD-9", "quantized_conv2d/i8/*",
      "Under double, the shift for a multiplier below 2^-32 is taken modulo 32")
BLIND(bias_scaled_ahead_of_the_sum, "PROD-9", "quantized_conv2d/i8/*",
      "Under float, whole tiles round the bias times the multiplier by itself")
