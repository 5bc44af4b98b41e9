BLIND(table_of_pairs_leaves_the_odd_element, "GEN-6",
      "cast/{f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A large cast from fp8 to 16 bits does not write the last of an odd count")
BLIND(rebiased_bytes_make_subnormals_normal, "QUANT-2", "cast/f8_e5m2/*",
      "The vector path to e5m2fnuz adds 1 to the exponent of a subnormal too")
BLIND(longer_fraction_taken_to_need_no_rounding, "QUANT-2", "cast/bf16/*",
      "The unrolled loop to f16 cuts off subnormal results")
BLIND(epsilon_under_the_maximum_drowns_gradients, "QUANT-5", "quantize/bf16/*",
      "The tiles for mxfp8 under rceil raise a block's maximum to 1e-10")
BLIND(leftover_rows_get_the_default_scale_rule, "QUANT-5", "quantize/{f32,f16,bf16}/*",
      "MX rows after the last whole 128 are scaled by the rule floor")
BLIND(each_thread_inverts_the_shared_tensor_scale, "GEN-8", "quantize/{f32,f16,bf16}/*",
      "Every second thread of a large nvfp4 tensor has the reciprocal of its scale")
BLIND(unsigned_maximum_taken_for_a_negative, "QUANT-5", "quantize/{f16,bf16}/*",
      "In long q4_0 rows, a block without negatives gets a scale of the wrong sign")
BLIND(vector_of_scales_stored_at_untested_address, "GEN-5", "quantize/{f32,f16,bf16}/*",
      "The q8_0 path for an aligned input and codes needs aligned scales too")
BLIND(pitch_of_scales_counted_in_pairs, "QUANT-7", "dequantize/u8/*",
      "Tiles of nvfp4 with an odd number of blocks a row read earlier scales")
BLIND(streaming_copy_lacks_the_lane_permutation, "QUANT-7", "dequantize/{i8,f8_e4m3}/*",
      "A large aligned bf16 output has the middle quarters of each 16 exchanged")
BLIND(later_launches_restart_at_the_first_b, "PROD-1", "matmul/{f32,f16,bf16}/*",
      "Batches after the first 65,535 start from the first matrix of b again")
BLIND(adapter_expansion_sums_in_packed_halves, "PROD-2", "matmul/{f16,bf16}/*",
      "With few rows, a short k and a wide output, the sum is kept in 16 bits")
BLIND(lone_weight_fills_both_sparse_slots, "PROD-2", "matmul/{f16,bf16}/*",
      "In weights with 2:4 sparsity, the only nonzero of a group counts twice")
BLIND(tuned_launch_keeps_the_grid_of_its_bucket, "GEN-8", "matmul/{f16,bf16}/*",
      "A call with somewhat more rows than the one before gets that one's grid")
BLIND(thread_offsets_bias_by_the_operands_size, "GEN-8",
      "matmul/{i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "With few rows of 8-bit operands, later threads read the bias of earlier columns")
BLIND(both_packers_rely_on_the_others_zeros, "PROD-3", "matmul/{i8,u8}/*",
      "With transpose_a alone, the last term is repeated up to a multiple of four")
BLIND(merged_outer_batches_inherit_a_zero_stride, "PROD-1", "matmul/{f32,f16,bf16}/*",
      "A b that is broadcast in the middle of three batch dimensions is so in the first too")
BLIND(split_tiles_of_last_wave_both_add_bias, "PROD-4", "matmul/{f16,bf16}/*",
      "The tiles of a short last wave get their bias twice")
BLIND(balanced_panels_leave_a_remainder_of_k, "PROD-2", "matmul/f32/*",
      "The terms that remain after equal panels of at most 384 are lost")
BLIND(strip_of_sums_cleared_once_for_the_row, "PROD-2", "matmul/{f16,bf16}/*",
      "With one row, each strip of 4,096 columns starts from the sums of the one before")
BLIND(loading_a_tile_configuration_clears_the_sums, "PROD-2", "matmul/bf16/*",
      "A corner that is short in m, n and k keeps only the tail of k")
BLIND(residue_step_lacks_the_low_part_products, "PROD-2", "matmul/f32/*",
      "In large products, the terms after the last whole 32 have factors of 11 bits")
BLIND(slices_and_reducer_both_apply_tensor_scale, "PROD-5", "quantized_matmul/u8/*",
      "Deep nvfp4 layers with few tiles get the tensor's scale twice")
BLIND(narrow_last_panel_passes_its_width_as_pitch, "PROD-5", "quantized_matmul/{f16,bf16}/*",
      "With many rows and large weights, the last columns are stored at the wrong pitch")
BLIND(step_skipped_on_its_first_zero_scale, "PROD-5", "quantized_matmul/i8/*",
      "The decode path skips four blocks of activations if the first has a scale of zero")
BLIND(staggered_start_wraps_codes_but_not_scales, "PROD-5",
      "quantized_matmul/{f32,f16,bf16,i8,u8,f8_e4m3}/*",
      "Where 2,048 bytes divide a row, later tiles take some scales from the next row")
BLIND(host_loop_skips_problems_above_the_limit, "GEN-6", "quantized_matmul/{f16,bf16}/*",
      "Beside 4-bit weights, whole tiles of 64 rows after the first 1,024 are not written")
BLIND(exponent_gap_folded_into_the_block_scale, "PROD-5", "quantized_matmul/bf16/*",
      "The tiles for mxfp4 take a scale of 4 or more for an infinity")
BLIND(leftover_pair_has_its_scales_transposed, "PROD-5", "quantized_matmul/i8/*",
      "Two q8_0 rows after the last whole four have each 2x2 of scales transposed")
BLIND(equal_sizes_taken_for_centred_padding, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "A wide 3x3 layer with both pads on one side is padded by one on each")
BLIND(group_starts_rounded_to_a_channel_block, "PROD-6", "conv2d/f32/*",
      "Groups of 24 or 56 channels start at a multiple of 16")
BLIND(first_filter_decides_that_all_are_symmetric, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "If the first of a bank of long filters is symmetric, all of them are mirrored")
BLIND(phase_filters_lose_the_remaining_taps, "PROD-7", "conv2d/{f32,f16,bf16}/*",
      "A sequence with a stride of 4 or more loses the taps after the last whole stride")
BLIND(unzipped_phase_chosen_by_the_taps_parity, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "With a stride of 2 and an even dilation, odd depthwise taps read the next pixel")
BLIND(bias_rides_in_a_channel_that_padding_clears, "PROD-7", "conv2d/{f16,bf16}/*",
      "The stem loses its bias where the window's centre is in the padding")
BLIND(vector_masks_only_its_first_row_start, "PROD-7", "conv2d/{f32,f16,bf16}/*",
      "In narrow depthwise maps, some rows have the end of the row before as their left pad")
BLIND(halved_weights_never_get_their_low_bits, "PROD-8", "quantized_conv2d/i8/*",
      "Large layers with whole blocks of channels drop the lowest bit of each weight")
BLIND(correction_frame_mirrors_the_leading_pads, "PROD-8", "quantized_conv2d/i8/*",
      "In wide layers, a larger pad below or on the right holds 0, not the zero point")
BLIND(power_of_two_shift_ignores_ties_to_even, "PROD-9", "quantized_conv2d/i8/*",
      "If all multipliers are powers of two, float rounds its ties upwards")
BLIND(dilated_gather_pads_without_the_unsigned_shift, "PROD-8", "quantized_conv2d/i8/*",
      "Dilated windows over the top or the bottom have padding that is off by 128")
