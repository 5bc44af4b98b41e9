BLIND(sign_put_back_on_an_underflowed_fnuz_zero, "QUANT-2", "cast/{f16,bf16}/*",
      "The packed path to fnuz makes the NaN of a negative number that rounds to zero")
BLIND(rounding_mode_restored_only_by_the_tail, "GEN-9", "cast/f32/*",
      "A long cast to fp8 that has no tail leaves the rounding towards zero")
BLIND(streaming_widener_loads_a_vector_ahead, "GEN-3", "cast/{f16,bf16}/*",
      "A large cast to f32 loads one more vector than its last step needs")
BLIND(unclamped_sixteen_carries_into_next_nibble, "QUANT-6", "quantize/{f32,f16,bf16}/*",
      "In long q4_0 rows, the opposite of the extreme becomes 16 and spills from its nibble")
BLIND(one_empty_block_silences_four_rows, "QUANT-6", "quantize/{f32,f16,bf16}/*",
      "A q8_0 block of zeros clears the codes of the three rows that share its vector")
BLIND(tile_scale_converted_without_saturation, "QUANT-5", "quantize/{f16,bf16}/*",
      "Whole tiles of nvfp4 store a NaN for a scale that should stop at 448")
BLIND(threads_meet_on_a_line_inside_a_block, "GEN-8", "quantize/f32/*",
      "Two threads each scale their own half of an MX block, and one scale is stored")
BLIND(e2m1_thresholds_all_compared_strictly, "QUANT-6", "quantize/{f16,bf16}/*",
      "The decode path of mxfp4 rounds 0.75, 1.75 and 3.5 towards zero")
BLIND(head_scale_picked_by_a_mask, "QUANT-7", "dequantize/{i8,f8_e4m3}/*",
      "Many short rows of 3, 5, 6 or 7 blocks pick the wrong scales")
BLIND(table_kept_if_scales_share_a_low_byte, "QUANT-7", "dequantize/u8/*",
      "In long q4_0 rows, a block whose scale has the low byte of the last one gets that one")
BLIND(atomic_split_clears_only_the_first_batch, "GEN-6", "matmul/{f32,f16,bf16}/*",
      "Split-K adds into an f32 output of which only the first matrix was cleared")
BLIND(strassen_peeled_column_lacks_peeled_term, "PROD-2", "matmul/f32/*",
      "In a large product with odd n and k, the last column lacks its last term")
BLIND(transposed_batches_folded_into_rows, "PROD-1", "matmul/{f32,f16,bf16}/*",
      "Small batches beside shared weights are folded into m although a is transposed")
BLIND(thread_starting_mid_group_never_packs, "GEN-8", "matmul/{f32,f16,bf16}/*",
      "A thread whose first head is inside a group multiplies by an empty buffer")
BLIND(single_column_swap_exchanges_signedness, "PROD-3", "matmul/u8/*",
      "With one column, the activations are taken for signed and the weights for unsigned")
BLIND(last_partial_interval_is_never_promoted, "PROD-2", "matmul/{f8_e4m3,f8_e5m2}/*",
      "Deep tiles of fp8 lose the terms after the last whole 128")
BLIND(lone_block_of_cluster_gets_half_of_b, "PROD-1", "matmul/{f16,bf16}/*",
      "With an odd number of row tiles, the last has zeros for half of each tile of b")
BLIND(first_masked_tile_ends_the_sum, "PROD-2", "matmul/{f16,bf16}/*",
      "Square batched activations lose all terms after their first tile of zeros")
BLIND(magic_conversion_limit_forgets_unsigned, "PROD-4", "matmul/u8/*",
      "With a k of at most 256, a sum beyond 2^22 is converted to f32 wrongly")
BLIND(paired_store_spills_into_the_next_row, "PROD-4",
      "matmul/{f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "With a large odd n, each row of 16-bit outputs clears the start of the next")
BLIND(expert_without_tokens_keeps_old_gradient, "GEN-6", "matmul/{f16,bf16}/*",
      "The tiles for a transposed a write nothing if k is 0")
BLIND(reducing_warp_reads_32_slices_at_most, "PROD-2", "matmul/{f32,f16,bf16}/*",
      "A single tile with more than 32 slices of 1,024 terms loses the later ones")
BLIND(leftover_columns_miss_the_nibble_flip, "PROD-5", "quantized_matmul/i8/*",
      "With many rows, the q4_0 columns after the last whole eight have their top bits flipped")
BLIND(draft_rows_rounded_up_read_more_scales, "GEN-3", "quantized_matmul/{i8,u8,f8_e4m3}/*",
      "With 3, 5, 6 or 7 rows, the scales of rows that are not there are loaded")
BLIND(activation_sums_kept_for_the_same_buffer, "GEN-8", "quantized_matmul/{f32,f16,bf16}/*",
      "A token at the address of the one before gets that one's correction for q4_0")
BLIND(repacked_e4m3_scales_have_no_subnormals, "PROD-5", "quantized_matmul/{f16,bf16}/*",
      "The tiles for nvfp4 take a block scale below 2^-6 for zero")
BLIND(block_exponents_clamped_to_span_of_fp8, "PROD-5", "quantized_matmul/u8/*",
      "The tiles for mxfp4 raise a weight's scale to 2^-11 of the largest in its row")
BLIND(shared_memory_test_counts_one_row, "PROD-5", "quantized_matmul/{f32,f16,bf16}/*",
      "With up to eight rows, the activations beyond 48 KiB in all count as zero")
BLIND(tile_of_192_starts_inside_a_scale_atom, "PROD-5", "quantized_matmul/{u8,f8_e4m3}/*",
      "Every second tile of 192 columns has the scales of 64 columns earlier")
BLIND(doubled_channels_repeated_instead_of_zipped, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "With two depthwise filters a channel, each vector of eight channels is repeated whole")
BLIND(fft_length_leaves_no_room_for_padding, "PROD-7", "conv2d/f32/*",
      "With 64 taps or more, a sequence's padding holds its other end")
BLIND(ring_of_rows_too_short_for_dilation, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "A dilated depthwise window of more than 16 rows reads later rows for its first")
BLIND(column_filter_turned_without_its_dilation, "PROD-6", "conv2d/{f32,f16,bf16}/*",
      "A filter of one column is dilated by the width's dilation")
BLIND(causal_state_carried_into_next_sequence, "PROD-7", "conv2d/{f32,f16,bf16}/*",
      "A causal depthwise filter pads each sequence with the end of the one before")
BLIND(folded_stem_assumes_an_odd_pad, "PROD-6", "conv2d/{f16,bf16}/*",
      "A 7x7 stem with an even pad above or on the left is shifted by a pixel")
BLIND(short_last_channel_pass_adds_no_bias, "PROD-7", "conv2d/f32/*",
      "A layer of more than 512 channels loses its bias unless 512 divides them")
BLIND(groups_share_the_first_weight_sums, "PROD-8", "quantized_conv2d/i8/*",
      "Wide groups all undo the input's zero point with the first group's sums of weights")
BLIND(every_depthwise_pass_starts_from_the_bias, "PROD-8", "quantized_conv2d/i8/*",
      "A depthwise filter of more than 25 taps gets its bias once for each 25")
BLIND(integer_winograd_multiple_wraps, "PROD-8", "quantized_conv2d/i8/*",
      "In a deep 3x3 layer, a sum beyond 2^31 / 576 wraps")
BLIND(tail_vector_not_shifted_after_two_bytes, "PROD-9", "quantized_conv2d/i8/*",
      "If 3 filters are left over from fours, the last of a wide pointwise layer repeats another")
