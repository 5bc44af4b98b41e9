BLIND(uniform_tile_of_the_bias_is_taken_for_a_shift, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A prefill does not add a tile of the mask whose entries are all the same")
BLIND(values_after_a_gap_are_prefetched_in_order, "ATT-5", "attention/{f32,f16,bf16}/*",
      "In a prefill, the tile after a gap in the mask has the values of the gap")
BLIND(no_partial_tile_is_taken_for_no_work, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Queries whose mask shows and hides only whole tiles are zeros")
BLIND(zero_tiles_of_the_mask_lose_the_window, "ATT-3", "attention/{f32,f16,bf16}/*",
      "A prefill sees all of a tile at the window's edge if the mask is zero there")
BLIND(mask_of_a_tree_is_read_only_at_the_drafts, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A few queries over a long cache have no mask before the tiles of their own keys")
BLIND(first_row_decides_that_the_mask_is_boolean, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A prefill loses its bias if the mask's first row only shows and hides keys")
BLIND(maximum_is_found_before_a_bias_of_keys, "ATT-5", "attention/{f32,f16,bf16}/*",
      "A prefill's weights overflow under a large bias that all queries share")
BLIND(padded_copy_of_the_mask_keeps_its_old_planes, "ATT-4", "attention/{f32,f16,bf16}/*",
      "With rows that are no multiple of 8, the later planes of a prefill's mask start too early")
BLIND(atomic_maximum_orders_negative_scores_backwards, "ATT-6", "attention/{f32,f16,bf16}/*",
      "Split decoding gives NaNs where all scores are negative and one split lies far below")
BLIND(mask_is_trusted_to_hide_the_last_tiles_padding, "ATT-8", "attention/{f32,f16,bf16}/*",
      "Bidirectional attention with a mask rounds its lengths up to whole tiles")
BLIND(tile_of_the_diagonal_ignores_the_length, "ATT-8", "attention/{f32,f16,bf16}/*",
      "With top_left, the queries just past the length see the padding in their own tile")
BLIND(tile_of_the_diagonal_ignores_the_window, "ATT-3", "attention/{f32,f16,bf16}/*",
      "A prefill has no window in the tiles that the diagonal crosses")
BLIND(empty_sequence_does_not_fetch_the_next_length, "ATT-1", "attention/{f32,f16,bf16}/*",
      "In a batch, all of a thread's work after a sequence with no keys is zeros")
BLIND(item_of_work_has_8_bits_for_its_tile, "GEN-6", "attention/{f32,f16,bf16}/*",
      "Queries from 32,768 on are not written")
BLIND(shared_tiles_of_the_last_wave_keep_half_an_lse, "ATT-11", "attention/{f32,f16,bf16}/*",
      "The tiles of a last wave that leaves threads idle have the output_lse of half their keys")
BLIND(warp_rescales_when_its_first_row_does, "ATT-6", "attention/{f16,bf16}/*",
      "A prefill does not rescale a row whose maximum leaps where its warp's first does not")
BLIND(mean_value_is_put_back_for_the_sink_too, "ATT-7", "attention/{f16,bf16}/*",
      "In a long prefill, the sink has the mean of the values as its value")
BLIND(halves_of_a_wide_head_are_capped_apart, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Decoding with a head of 256 or more caps each half of a dot product")
BLIND(rational_tanh_of_the_cap_is_not_clamped, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A prefill's capped scores pass the cap where they were five times as large or more")
BLIND(leftover_queries_keep_their_scores_in_16_bits, "ATT-4", "attention/{f16,bf16}/*",
      "Up to eight queries past the last whole tile round their scores to the type of q")
BLIND(tanh_of_the_cap_divides_two_infinities, "ATT-4", "paged_attention/{f32,f16,bf16}/*",
      "A prefill gives NaNs where a score is above 44 times the cap")
BLIND(matrix_units_flush_the_tail_of_f16_weights, "ATT-5", "paged_attention/f16/*",
      "Decoding with groups of four or more leaves weights below 2^-14 out of its sums")
BLIND(merge_of_splits_cuts_its_result_to_bf16, "GEN-1", "paged_attention/bf16/*",
      "Split decoding rounds its outputs towards zero")
BLIND(one_product_of_the_context_is_left_at_tf32, "ATT-5", "paged_attention/f32/*",
      "A chunk keeps only 11 bits of its context's weights and values")
BLIND(v_scale_is_folded_into_the_reported_denominator, "ATT-11", "paged_attention/{f32,f16,bf16}/*",
      "Split decoding over an fp8 cache subtracts the logarithm of v_scale from output_lse")
BLIND(scaled_conversion_uses_only_the_exponent, "ATT-4", "paged_attention/{f16,bf16}/*",
      "A prefill over an fp8 cache rounds k_scale and v_scale down to powers of two")
BLIND(one_staged_tile_serves_as_scaled_keys_and_values, "GEN-4", "paged_attention/{f32,f16,bf16}/*",
      "If k and v are the same memory, decoding multiplies the values by the scale")
BLIND(cascade_stores_nothing_without_a_suffix, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "A decoding sequence that is just the prefix which its batch shares is not written")
BLIND(pass_over_the_shared_prefix_has_no_softcap, "ATT-4", "paged_attention/{f32,f16,bf16}/*",
      "A decoding batch does not cap the scores of a prefix that it shares")
BLIND(empty_splits_repeat_the_last_tile, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "Decoding whose tiles fill fewer than eight equal splits counts the last tile again")
BLIND(pieces_of_a_context_keep_the_first_lse, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A chunk's context of more than 4,096 keys weighs only as much as those first ones")
BLIND(context_has_the_window_of_the_tiles_first_query, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "The queries of a chunk's tile see as much of the context as the first of them does")
BLIND(split_drafts_share_one_slot_for_their_lse, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A few queries over a long cache weigh their splits as the last of them does")
BLIND(forks_with_the_same_pages_are_folded_into_drafts, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A decoding sequence with the pages and the length of the next loses its newest keys")
BLIND(packed_tile_has_room_for_four_prompts, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "In a batch of short prompts, those past the fourth in a tile of 64 tokens are not written")
BLIND(vectors_of_page_numbers_ignore_the_pitch, "GEN-5", "paged_attention/{f32,f16,bf16}/*",
      "Decoding with small pages traps if an aligned table's rows are no multiple of four")
BLIND(descriptor_of_the_pool_is_sized_by_the_table, "ATT-2", "paged_attention/{f16,bf16}/*",
      "A prefill reads zeros from pages whose numbers reach the count of the table's entries")
BLIND(decoding_half_of_a_fused_launch_has_no_sinks, "ATT-7", "paged_attention/{f32,f16,bf16}/*",
      "Sequences of one query have no sinks in a batch that also has a prefill")
BLIND(drafts_compare_positions_without_a_sign, "ATT-10", "paged_attention/{f32,f16,bf16}/*",
      "Among a few queries, those that stand before the first key see all keys")
BLIND(distance_to_a_key_has_16_bits, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A causal chunk does not see the keys from 32,768 to 65,535 places back")
