BLIND(masked_split_reports_a_maximum_of_zero, "SOFT-3", "softmax/{f32,f16,bf16}/*",
      "A masked split of a long row reports the maximum 0, so very negative logits underflow")
BLIND(scaled_maxima_of_splits_kept_in_16_bits, "SOFT-3", "softmax/{f16,bf16}/*",
      "The scaled maximum of each split is rounded to the input's type before the merge")
BLIND(merge_takes_a_nan_split_for_an_empty_one, "SOFT-3", "softmax/{f32,f16,bf16}/*",
      "The merge drops a split whose sum is a NaN, so the rest of the row stays finite")
BLIND(fixed_point_sum_of_splits_wraps, "SOFT-3", "softmax/{f16,bf16}/*",
      "The sum of a flat row of a large vocabulary wraps at 65536")
BLIND(lazy_rescale_measures_the_rise_from_the_last_tile, "SOFT-3", "softmax/{f32,f16,bf16}/*",
      "An online sum is never rescaled on a long gentle slope, and overflows")
BLIND(masked_tile_taken_for_the_causal_edge, "SOFT-3", "softmax/{f32,f16,bf16}/*",
      "Attention's scores after a masked tile in the middle of a row get no weight")
BLIND(packed_integer_maximum_of_a_negative_row, "SOFT-3", "softmax/bf16/*",
      "A row of only negative scores is shifted by its smallest, and may overflow")
BLIND(router_shuffles_assume_a_power_of_two_of_lanes, "SOFT-3", "softmax/{f32,f16,bf16}/*",
      "Many rows of 96, 160, 192 or 224 leave some lanes out of the sum")
BLIND(peeled_head_of_a_long_row_summed_twice, "SOFT-4", "softmax/{f32,f16,bf16}/*",
      "A long log-softmax sums the elements before a row's first aligned vector twice")
BLIND(padding_of_the_row_buffer_is_set_only_once, "SOFT-1", "softmax/{f16,bf16}/*",
      "From a thread's second row on, the padding of its buffer counts as scores of 0")
BLIND(product_of_welford_counts_wraps, "NORM-5", "layer_norm/{f32,f16,bf16}/*",
      "The merge of the halves of a very long row multiplies their counts in 32 bits")
BLIND(short_chunk_weighs_fully_between_chunks, "NORM-5", "layer_norm/{f32,f16,bf16}/*",
      "A short last chunk weighs as a full one in the variance between chunks")
BLIND(single_pass_pivots_on_the_previous_mean, "NORM-1", "layer_norm/{f32,f16,bf16}/*",
      "The variance is taken in one pass about the mean of the thread's previous row")
BLIND(half_full_warp_adds_its_zeros_to_the_variance, "NORM-5", "layer_norm/{f16,bf16}/*",
      "Where the last warp of a row is half full, its idle lanes add to the variance")
BLIND(weight_of_ones_switches_the_bias_off, "NORM-6", "layer_norm/{f32,f16,bf16}/*",
      "With many rows and a weight of all ones, the bias is left out")
BLIND(staged_bias_overwrites_the_end_of_the_weight, "NORM-6", "layer_norm/{f32,f16,bf16}/*",
      "With many rows, a weight of 16 to 24 KiB has its end overwritten by the bias")
BLIND(grid_of_narrow_rows_is_clamped_without_a_loop, "GEN-6", "layer_norm/{f32,f16,bf16}/*",
      "Narrow rows after the first 131070 are not written")
BLIND(vector_path_does_not_check_the_bias_address, "GEN-5", "layer_norm/{f32,f16,bf16}/*",
      "The vector path traps where the bias alone is not aligned")
BLIND(differences_of_wide_rows_packed_to_16_bits, "NORM-5", "layer_norm/{f16,bf16}/*",
      "A wide row's differences from the mean are rounded to the input's type")
BLIND(two_heads_share_one_reciprocal, "NORM-1", "rms_norm/{f32,f16,bf16}/*",
      "Two short rows share a division, so an infinity or a NaN in one spoils the other")
BLIND(magic_division_gives_late_vectors_the_next_row, "NORM-1", "rms_norm/{f32,f16,bf16}/*",
      "Far into a large tensor of wide rows, a row's last vectors get the next row's scale")
BLIND(each_block_of_a_cluster_adds_epsilon, "NORM-2", "rms_norm/{f32,f16,bf16}/*",
      "A few wide rows get epsilon once for each 4096 elements")
BLIND(weight_repacked_as_an_offset_from_one, "NORM-3", "rms_norm/bf16/*",
      "The weight is kept as its difference from 1 in bf16, which spoils small weights")
BLIND(second_trip_of_a_prefill_block_overwrites_the_sum, "NORM-2", "rms_norm/{f16,bf16}/*",
      "Many rows whose width is no multiple of 1024 lose their first squares")
BLIND(kept_table_does_not_tell_the_two_gelus_apart, "GEN-8", "activation/{f16,bf16}/*",
      "A large call uses the table that an earlier call built for the other form of GELU")
BLIND(scalar_remainder_lacks_the_clamp_of_tanh, "ACT-3", "activation/{f32,f16,bf16}/*",
      "A large input among the last few of a long gelu_tanh gives a NaN")
BLIND(range_vote_sees_only_the_low_halves, "ACT-1", "activation/{f16,bf16}/*",
      "A lone outlier at an odd place gets the gate of 4 or of -4")
BLIND(share_rounded_down_before_it_is_rounded_up, "GEN-6", "activation/{f32,f16,bf16}/*",
      "The last elements are not written where a thread's share is a multiple of 64 with a rest")
BLIND(prologue_of_streaming_stores_leaves_up_behind, "ACT-4", "activation/{f32,f16,bf16}/*",
      "A large output that is not aligned takes up from a few places earlier")
BLIND(last_partial_trip_keeps_the_prefetched_up, "ACT-4", "activation/{f32,f16,bf16}/*",
      "The last partial trip of a persistent grid multiplies by the previous trip's up")
BLIND(packed_product_saturates_in_f16, "ACT-4", "activation/f16/*",
      "SwiGLU's vector loop gives 65504 where the product overflows")
BLIND(run_of_positions_judged_by_its_ends, "ROPE-1", "rope/{f32,f16,bf16}/*",
      "Sixteen positions are taken as consecutive if the last is 15 after the first")
BLIND(positions_of_a_tile_staged_as_16_bit_differences, "ROPE-1", "rope/{f32,f16,bf16}/*",
      "A position that is 32768 or more from its tile's first takes another row")
BLIND(
    block_of_heads_reaches_into_the_next_sequence, "ROPE-1", "rope/{f32,f16,bf16}/*",
    "In decoding with heads that are no multiple of 8, some take the previous sequence's position")
BLIND(cosines_of_one_taken_for_no_turn, "ROPE-3", "rope/{f32,f16,bf16}/*",
      "Eight pairs whose cosines are 1 are not turned, although their sines are not 0")
BLIND(prefill_copies_tokens_at_position_zero, "ROPE-3", "rope/{f32,f16,bf16}/*",
      "A prefill copies tokens at position 0, whatever the tables hold there")
BLIND(copy_of_the_rest_starts_a_vector_too_low, "ROPE-4", "rope/{f16,bf16}/*",
      "Where R is 4 more than a multiple of 8, the copy of the rest undoes 4 turned elements")
BLIND(tables_shared_by_many_heads_staged_in_f16, "ROPE-3", "rope/bf16/*",
      "A prefill with 32 heads or more rounds the tables to f16")
BLIND(row_of_the_tables_kept_across_layers, "GEN-8", "rope/{f32,f16,bf16}/*",
      "One token at the position of the last such call is turned by that call's tables")
BLIND(short_last_group_of_the_swizzle_misses_heads, "GEN-6", "rope/{f32,f16,bf16}/*",
      "The last tokens of the later heads are not written where the tiles are no multiple of 8")
