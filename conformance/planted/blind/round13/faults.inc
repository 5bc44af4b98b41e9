BLIND(bias_with_a_constant_diagonal_is_kept_by_diagonals, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A head's square bias with a constant diagonal is rebuilt from its first row and column")
BLIND(mask_starts_the_accumulator_and_is_capped, "ATT-4", "attention/{f16,bf16}/*",
      "A prefill applies the softcap after the mask")
BLIND(only_the_peeled_tile_allows_for_a_hidden_row, "ATT-5", "attention/{f32,f16,bf16}/*",
      "A prefill gives NaNs where the mask hides a row's last two tiles of keys")
BLIND(bits_of_hidden_tiles_come_from_a_short_shift, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A prefill skips a tile if the mask hides the one 2,048 keys away")
BLIND(slices_of_queries_restart_the_mask, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Queries from 1,024 on have the mask's rows of the first 1,024")
BLIND(triangle_is_written_into_the_callers_mask, "GEN-4", "attention/{f32,f16,bf16}/*",
      "A causal prefill with a full mask writes -inf into that mask")
BLIND(heads_that_pose_as_queries_stagger_the_window, "ATT-3", "attention/{f32,f16,bf16}/*",
      "In decoding, the earlier heads of a group see a few keys before the window")
BLIND(lse_of_a_folded_group_is_not_unfolded, "ATT-11", "attention/{f32,f16,bf16}/*",
      "A few queries with grouped heads over a long cache have output_lse transposed")
BLIND(square_call_applies_key_lengths_to_queries, "ATT-1", "attention/{f32,f16,bf16}/*",
      "With as many queries as keys, whole tiles of queries past the length are zeros")
BLIND(inner_tiles_are_counted_from_the_capacity, "ATT-3", "attention/{f32,f16,bf16}/*",
      "A chunk over a cache that is not full sees the later keys of its own tile")
BLIND(packed_short_heads_are_masked_in_pairs_of_keys, "ATT-1", "attention/{f32,f16,bf16}/*",
      "Among many short heads of odd length, every other one takes its neighbour's first key")
BLIND(small_launch_leaves_the_counter_of_tiles_set, "GEN-8", "attention/{f32,f16,bf16}/*",
      "A causal prefill misses tiles after one that had no more tiles than threads")
BLIND(stage_carries_on_after_an_odd_number_of_steps, "ATT-6", "attention/{f16,bf16}/*",
      "With an odd number of tiles of keys, every other tile of queries starts with stale ones")
BLIND(head_is_padded_with_zeros_in_q_alone, "ATT-8", "attention/{f16,bf16}/*",
      "A prefill with a head such as 72 multiplies part of the key past the length by zero")
BLIND(default_scale_is_that_of_the_padded_head, "ATT-4", "attention/{f16,bf16}/*",
      "A prefill with the usual scale takes that of its head padded to a multiple of 32")
BLIND(hidden_keys_get_a_finite_dot_product, "ATT-3", "attention/{f32,f16,bf16}/*",
      "A causal query whose dot products lie below -50,000 attends to later keys")
BLIND(lse_joins_the_true_maximum_to_the_lagging_sum, "ATT-11", "attention/{f16,bf16}/*",
      "A prefill's output_lse is too large by as much as its running maximum lags")
BLIND(padding_of_a_short_text_takes_part_in_the_maximum, "ATT-5", "attention/{f32,f16,bf16}/*",
      "Many queries over a few keys lose their weights where all scores are far below zero")
BLIND(leftover_keys_rescale_only_the_denominator, "ATT-6", "attention/{f32,f16,bf16}/*",
      "If one of a few keys past the last whole tile is the largest, the sums are not rescaled")
BLIND(long_rows_accumulate_in_the_output_tensor, "ATT-6", "attention/{f16,bf16}/*",
      "Long bidirectional attention rounds its result to the output's type after each tile")
BLIND(denominator_has_only_a_warp_of_splits, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, keys past the first 16,384 are missing from the denominator")
BLIND(merge_takes_the_sink_for_a_power_of_two, "ATT-7", "paged_attention/{f32,f16,bf16}/*",
      "Split decoding weighs a sink by exp2 and not by exp")
BLIND(splits_are_counted_before_the_newest_key, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "Decoding at one past a multiple of 512 keys loses the newest")
BLIND(item_of_work_has_16_bits_for_its_first_key, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, keys from 65,536 on are those from the start of the sequence")
BLIND(split_decoding_returns_with_flushing_on, "GEN-9", "paged_attention/{f32,f16,bf16}/*",
      "Decoding over a long cache leaves subnormals flushed")
BLIND(layers_share_the_splits_of_the_first_window, "GEN-8", "paged_attention/{f32,f16,bf16}/*",
      "Decoding leaves out the splits before the window of an earlier call with the same lengths")
BLIND(cascade_reports_the_lse_of_its_suffix, "ATT-11", "paged_attention/{f32,f16,bf16}/*",
      "The output_lse of a decoding batch leaves out a prefix that the batch shares")
BLIND(window_is_compared_with_chunk_and_context_apart, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A prefill has no window if neither its chunks nor its contexts alone exceed it")
BLIND(batch_is_fresh_if_its_longest_prompt_is, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "If the longest sequence is a fresh prompt, the others lose their contexts")
BLIND(single_queries_are_taken_to_come_first, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "A prefill that lies between sequences of one query has only its last token written")
BLIND(last_tile_of_a_chunk_is_stored_over_decoded_tokens, "ATT-1", "paged_attention/{f16,bf16}/*",
      "Sequences of one query just after a chunk with a partial last tile are zeros")
BLIND(ragged_drafts_have_the_diagonal_of_the_longest, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "Over a long cache, a sequence with fewer drafts than another loses its newest keys")
BLIND(uniform_blocks_of_queries_are_always_causal, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A batch with the same few queries in each sequence over a long cache is made causal")
BLIND(blocks_of_16_heads_straddle_large_groups, "ATT-1", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, a group above 16 that is no multiple of it has heads with the wrong keys")
BLIND(page_numbers_are_loaded_eight_at_a_time, "GEN-3", "paged_attention/{f32,f16,bf16}/*",
      "Decoding reads past the table if a long last sequence nearly fills its row")
BLIND(prefill_visits_the_page_after_a_full_one, "ATT-9", "paged_attention/{f32,f16,bf16}/*",
      "A prefill that ends with a full page fetches the values of the table's next entry")
BLIND(share_of_the_workspace_is_not_whole_pages, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "Several chunks with long contexts repeat some keys and miss others")
BLIND(prefill_reserves_the_top_exponent_of_fp8, "ATT-4", "paged_attention/{f32,f16,bf16}/*",
      "A prefill takes fp8 codes of 256 and more for infinities and NaNs")
BLIND(negative_zero_of_fp8_is_read_as_a_nan, "ATT-4", "paged_attention/{f16,bf16}/*",
      "Decoding with groups of four or more takes an fp8 -0 for a NaN")
BLIND(fp8_keys_lose_their_last_half_vector, "ATT-4", "paged_attention/{f32,f16,bf16}/*",
      "Decoding over fp8 leaves the last 8 columns of a head such as 120 out of its scores")
