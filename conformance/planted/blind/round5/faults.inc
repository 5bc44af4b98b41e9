BLIND(earlier_k_panels_scaled_again, "PROD-4",
      "matmul/{i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Each panel of 4,096 terms ends by scaling the running f32 output again")
BLIND(stream_k_tile_has_one_slot_for_peers, "GEN-8", "matmul/{f16,bf16}/*",
      "A stream-K tile that three threads share loses the middle one's partial sum")
BLIND(last_raster_group_taken_as_full, "GEN-6",
      "matmul/{f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Above 1,024 rows, a short last group of tiles leaves its last columns unwritten")
BLIND(packed_weights_checked_only_at_their_ends, "GEN-8",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Packed weights are reused if their address, shape and first and last 64 bytes match")
BLIND(shared_key_head_found_by_remainder, "PROD-1",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The decode path finds the matrix that a group of heads shares by remainder, not quotient")
BLIND(folded_batch_wraps_row_scales_once_a_tile, "PROD-4",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A tile of rows that runs into the next batch repeats the last row's scale")
BLIND(low_part_of_an_infinity_is_nan, "PROD-2", "matmul/f32/*",
      "Large products split each factor in two parts, which turns an infinity into a NaN")
BLIND(column_compensation_summed_in_16_bits, "PROD-3", "matmul/i8/*",
      "The column sums that undo the shift of a by 128 wrap at 16 bits")
BLIND(integer_slices_reduced_in_f32, "PROD-3", "matmul/{i8,u8}/*",
      "The decode path adds its exact slices of k in f32, and loses bits above 2^24")
BLIND(k_tail_masks_the_activations_only, "PROD-2", "matmul/{f16,bf16}/*",
      "The decode path multiplies the start of the next row of weights by zero, even an infinity")
BLIND(shifted_fp8_subnormals_gain_a_leading_one, "PROD-2", "matmul/f8_e4m3/*",
      "The decode path widens subnormal weights as if they were normal")
BLIND(moved_back_edge_tile_accumulates_twice, "PROD-2", "matmul/f32/*",
      "Columns that the last two tiles share get each panel of k but the first twice")
BLIND(streaming_epilogue_cuts_off_bf16, "PROD-4",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A bf16 output of 2 MiB or more is cut off instead of rounded")
BLIND(column_scales_restart_in_each_cache_block, "PROD-4",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Every block of 4,096 columns takes the first block's scales")
BLIND(gram_triangle_mirrored_after_the_epilogue, "PROD-4",
      "matmul/{f32,f16,bf16,i8,u8,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "Where a and b are the same memory, one triangle is mirrored with its bias and scales")
BLIND(vector_path_does_not_test_bias_alignment, "GEN-5", "matmul/{f16,bf16}/*",
      "The path for aligned operands and outputs needs an aligned bias too")
BLIND(moved_sign_cannot_negate_lowest_code, "PROD-5", "quantized_matmul/i8/*",
      "In q8_0, an activation of -128 times a negative weight has the wrong sign")
BLIND(offset_correction_kept_in_f16, "PROD-5", "quantized_matmul/i8/*",
      "The decode path rounds the block sums that undo the offset of q4_0 to f16")
BLIND(partial_scale_tile_overlaps_next_rows, "PROD-5", "quantized_matmul/{u8,f8_e4m3}/*",
      "A partial last tile of scales is overwritten by the first of the next 128 rows")
BLIND(prefill_multiplies_scales_as_halves, "PROD-5", "quantized_matmul/{i8,u8}/*",
      "With many rows, the product of two blocks' scales is rounded to f16")
BLIND(slices_narrowed_before_the_tensor_scale, "PROD-5", "quantized_matmul/f16/*",
      "Slices of k in nvfp4 are rounded to f16 before the tensor's scale, and overflow")
BLIND(small_mx_scale_becomes_f16_zero, "PROD-5", "quantized_matmul/f16/*",
      "The aligned path takes a scale of mxfp4 below 2^-14 for zero")
BLIND(staged_activation_scales_not_refilled, "PROD-5", "quantized_matmul/{i8,u8,f8_e4m3}/*",
      "The decode path reuses the scales of the first 8,192 activations for the rest")
BLIND(vocabulary_exceeds_the_grid, "GEN-6", "quantized_matmul/{f32,f16,bf16,i8,u8,f8_e4m3}/*",
      "With one row, only the first 65,535 columns are written")
BLIND(offset_table_not_keyed_on_padding, "GEN-8", "conv2d/{f32,f16,bf16}/*",
      "A call that differs from the one before only in its pads gets that call's offsets")
BLIND(stem_loads_rgb_pixels_as_four_lanes, "GEN-3", "conv2d/{f32,f16,bf16}/*",
      "The stem reads a fourth channel, which for the last pixel is past the input")
BLIND(pixel_tile_spans_two_images_at_most, "PROD-6", "conv2d/{f16,bf16}/*",
      "A tile of 128 pixels reads its second image in place of any later one")
BLIND(reciprocal_of_width_too_short_for_large_maps, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "Division by the width with a 24-bit reciprocal misplaces some pixels of large maps")
BLIND(depthwise_passes_meet_in_the_output, "PROD-7", "conv2d/{f16,bf16}/*",
      "A depthwise sum is rounded to the output's type after each 25 taps")
BLIND(merged_groups_share_their_infinities, "PROD-6", "conv2d/{f16,bf16}/*",
      "Small groups are merged with zero weights, so an infinity spoils other groups")
BLIND(patch_rows_taken_to_have_no_remainder, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "A patch embedding takes the input's rows to be a whole number of patches long")
BLIND(patch_buffer_cleared_once_for_all_strips, "PROD-7", "conv2d/f32/*",
      "The padding below a large image holds the patches of the strip before")
BLIND(audio_threads_stage_no_right_halo, "GEN-8", "conv2d/{f32,f16,bf16}/*",
      "Each thread of a long one-dimensional convolution reads zeros past its own frames")
BLIND(shortcut_subsamples_batch_as_one_image, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "A 1x1 convolution with a stride of 2 misplaces the later images if the height is odd")
BLIND(padding_row_filled_for_one_channel_block, "PROD-8", "quantized_conv2d/i8/*",
      "The padding holds the zero point in the first 256 channels, and 0 in the rest")
BLIND(depthwise_tap_pairs_wrap_after_zero_point, "PROD-8", "quantized_conv2d/i8/*",
      "The depthwise 5x5 path adds pairs of products in 16 bits")
BLIND(pointwise_rounding_shift_lacks_sign_fixup, "PROD-9", "quantized_conv2d/i8/*",
      "Full tiles of a 1x1 convolution round the negative ties of double upwards")
BLIND(depthwise_zero_point_added_before_rounding, "PROD-9", "quantized_conv2d/i8/*",
      "The depthwise 3x3 path adds the output's zero point before it rounds")
BLIND(border_tables_know_one_edge_at_a_time, "PROD-8", "quantized_conv2d/i8/*",
      "A window over both the top and the bottom is corrected for the top's padding only")
BLIND(packed_multiplier_keeps_15_bits, "PROD-9", "quantized_conv2d/i8/*",
      "With 64 filters or more, a fixed-point multiplier keeps only 15 bits")
