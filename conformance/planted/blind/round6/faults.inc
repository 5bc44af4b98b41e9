BLIND(denormalising_shift_has_no_sticky_bit, "QUANT-2", "cast/f32/*",
      "The vector path to f16 drops bits before it rounds a subnormal result")
BLIND(overflow_screen_sees_no_negative_outlier, "QUANT-3", "cast/{f32,f16,bf16}/*",
      "A chunk is clamped for fp8 only if it has a positive number that is out of range")
BLIND(aligned_shares_fall_short_of_the_count, "GEN-6",
      "cast/{f32,f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Threads leave the remainder where the count over their number is a multiple of 16")
BLIND(packed_maximum_passes_over_nan, "QUANT-5", "quantize/{f16,bf16}/*",
      "Whole tiles of mxfp4 give a block with a NaN the scale of its other elements")
BLIND(subnormal_half_maximum_not_normalised, "QUANT-5", "quantize/f16/*",
      "The packed MX path takes every subnormal maximum for 2^-15")
BLIND(clamp_left_out_under_the_even_rule, "QUANT-6", "quantize/{f32,f16,bf16}/*",
      "The vector path of mxfp8 does not saturate under the rule even")
BLIND(factor_taken_before_the_scale_is_raised, "QUANT-6", "quantize/{f32,f16,bf16}/*",
      "Whole tiles of nvfp4 divide by a scale that has not been limited from below")
BLIND(full_last_stage_of_scales_not_flushed, "GEN-6", "quantize/{f32,f16,bf16}/*",
      "Where 8,192 divides k, the last 256 scales of a q8_0 row are not written")
BLIND(folded_q4_offset_overflows_half, "QUANT-7", "dequantize/u8/*",
      "The vector path from q4_0 to f16 keeps -8 times the scale in f16, which overflows")
BLIND(first_lookup_table_lacks_tensor_scale, "QUANT-7", "dequantize/u8/*",
      "Blocks with a scale of 1 at the start of a long nvfp4 row lack the tensor's scale")
BLIND(empty_k_slice_runs_one_step, "PROD-2", "matmul/{f16,bf16}/*",
      "A slice of split-K that has no terms adds the last 128 again")
BLIND(persistent_block_stages_bias_once, "PROD-4",
      "matmul/{f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Tiles after the first 132 get the bias of their block's first tile")
BLIND(half_step_of_k_saturates_pairs, "PROD-3", "matmul/u8/*",
      "The 32 terms after the last whole step of 64 saturate in pairs at 16 bits")
BLIND(sparse_decode_drops_nan_activations, "PROD-2", "matmul/{f32,f16,bf16}/*",
      "The path for one row skips activations that are zero or a NaN")
BLIND(equal_batch_counts_taken_for_equal_shapes, "PROD-1",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Operands with equally many matrices are not broadcast against each other")
BLIND(packing_pitch_kept_in_16_bits, "PROD-1", "matmul/{f16,bf16}/*",
      "Weights with 65,536 columns or more are packed with a pitch that has wrapped")
BLIND(swapped_operands_lose_token_scales, "PROD-4",
      "matmul/{f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "With few rows and one scale for the weights, every row gets the first row's scale")
BLIND(axis_of_scale_guessed_from_its_length, "PROD-4",
      "matmul/{i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Where m equals n, row scales without column scales are applied to the columns")
BLIND(full_tiles_saturate_f16_outputs, "PROD-4",
      "matmul/{i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Full tiles of 8-bit operands give 65,504 where f16 overflows")
BLIND(corner_tile_multiplies_old_output_by_zero, "GEN-6", "matmul/f32/*",
      "The corner tile of a deep product keeps a NaN that the output held before")
BLIND(integer_bias_staged_as_f32, "PROD-3", "matmul/{i8,u8}/*",
      "The tiles round a bias of i32 to f32")
BLIND(halving_reduction_loses_odd_warps, "PROD-2", "matmul/{f16,bf16}/*",
      "The decode path loses partial sums unless its warps number a power of two")
BLIND(partial_scale_word_not_prefetched, "PROD-5", "quantized_matmul/{f16,bf16}/*",
      "Blocks of mxfp4 after the last whole four get the scales of the four before")
BLIND(sum_of_scale_exponents_wraps_below_zero, "PROD-5", "quantized_matmul/{u8,f8_e4m3}/*",
      "A product of two MX scales below 2^-127 wraps to a huge or infinite one")
BLIND(raw_nibble_dot_overflows_its_lane, "PROD-5", "quantized_matmul/i8/*",
      "A block of q8_0 codes times raw nibbles is summed in 16 bits")
BLIND(bf16_activations_borrow_the_f16_kernel, "PROD-5", "quantized_matmul/bf16/*",
      "The decode path for 4-bit weights gives its activations the range of f16")
BLIND(row_chunks_advance_scales_by_code_bytes, "PROD-5", "quantized_matmul/u8/*",
      "Rows of 4-bit activations after the first 512 get the scales of earlier rows")
BLIND(quarter_of_k_starts_inside_a_block, "PROD-5", "quantized_matmul/{f32,f16,bf16}/*",
      "A warp that starts inside a q8_0 block changes scales at the wrong terms")
BLIND(prefill_panel_is_half_beside_f32, "PROD-5", "quantized_matmul/f32/*",
      "With many rows of f32, the weights of q8_0 and q4_0 are rounded to f16")
BLIND(unchecked_interior_ignores_dilation, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "Dilated depthwise taps past the right edge of a wide map read the next row")
BLIND(tap_mask_has_32_bits, "PROD-6", "conv2d/{f16,bf16}/*",
      "A tap after the first 32 is dropped where the one 32 before it is in the padding")
BLIND(group_bias_read_at_padded_index, "PROD-7", "conv2d/{f32,f16,bf16}/*",
      "Wide groups find their bias as if each had a multiple of 16 filters")
BLIND(halo_staged_with_one_load_a_lane, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "A window wider than 33 reads zeros past the 64 pixels that a warp stages")
BLIND(short_last_pass_reads_earlier_images, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "The images after the last whole 16 are computed from earlier ones")
BLIND(padding_masked_by_multiplying, "PROD-7", "conv2d/{f32,f16,bf16}/*",
      "Depthwise padding is the nearest pixel times zero, even an infinity")
BLIND(split_layers_add_bias_after_narrowing, "PROD-7", "conv2d/{f16,bf16}/*",
      "Deep layers on small maps round the sum to the output's type before the bias")
BLIND(zero_point_added_to_saturated_words_wraps, "PROD-9", "quantized_conv2d/i8/*",
      "The output's zero point is added to a saturated 16-bit number, and wraps it")
BLIND(leftover_channels_round_twice, "PROD-9", "quantized_conv2d/i8/*",
      "Depthwise channels after the last whole 16 take double rounding for single")
BLIND(padding_row_keeps_earlier_zero_point, "GEN-8", "quantized_conv2d/i8/*",
      "The padding holds the zero point of an earlier call with as many channels")
BLIND(left_shift_of_large_multiplier_wraps, "PROD-9", "quantized_conv2d/i8/*",
      "With a multiplier of 1 or more, the sum is shifted left in 32 bits and wraps")
