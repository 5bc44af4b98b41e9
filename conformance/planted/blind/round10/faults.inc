BLIND(mask_tile_is_skipped_by_its_corners, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A tile of 64 by 64 is skipped if the mask hides its four corners")
BLIND(scan_of_the_mask_stops_at_a_gap, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Decoding ends at the first masked tile of 256 keys that follows a live one")
BLIND(group_shares_the_live_tiles_of_its_first_head, "ATT-4", "attention/{f32,f16,bf16}/*",
      "All heads of a group skip the tiles that the mask hides from the first")
BLIND(odd_pitch_of_the_mask_is_read_in_pairs, "ATT-4", "attention/{f16,bf16}/*",
      "Whole tiles read a row of the mask that starts at an odd offset one entry early")
BLIND(paired_short_sequences_share_one_mask, "ATT-4", "attention/{f32,f16,bf16}/*",
      "In a large batch of short sequences, each odd one has the mask of the one before")
BLIND(large_f32_mask_is_repacked_in_f16, "ATT-4", "attention/f32/*",
      "A mask of 1 MiB or more is rounded to f16")
BLIND(very_low_mask_counts_as_hidden, "ATT-5", "attention/{f32,f16,bf16}/*",
      "A prefill passes over 16 keys with a very low finite mask, even if the row has no others")
BLIND(middle_tile_of_the_triangle_has_no_partner, "GEN-6", "attention/{f32,f16,bf16}/*",
      "A long causal prefill with an odd number of tiles does not write the middle one")
BLIND(last_section_of_heads_is_swizzled_as_a_full_one, "GEN-6", "attention/{f32,f16,bf16}/*",
      "Causal heads that do not fill their last section of the cache miss some tiles")
BLIND(heads_past_the_grid_limit_are_not_launched, "GEN-6", "attention/{f32,f16,bf16}/*",
      "Only the first 65,535 heads of a batch are written")
BLIND(early_exit_clears_one_head_of_the_group, "ATT-10", "attention/{f32,f16,bf16}/*",
      "A whole tile of queries with no key is written only in the first head of each group")
BLIND(packed_keys_are_tagged_by_head_alone, "ATT-1", "attention/{f32,f16,bf16}/*",
      "In a prefill with one key head, a thread keeps the keys of its first sequence")
BLIND(packed_tile_ends_at_its_last_whole_query, "ATT-3", "attention/{f32,f16,bf16}/*",
      "A query whose group straddles two tiles loses its own key if that begins a tile")
BLIND(transposed_encoder_keys_outlive_their_request, "GEN-8", "attention/{f32,f16,bf16}/*",
      "A step of cross-attention uses the keys of an earlier call at the same address")
BLIND(lazy_rescale_measures_from_the_true_maximum, "ATT-6", "attention/f16/*",
      "A prefill's weights overflow where scores rise by a little in each of many tiles")
BLIND(half_step_of_the_head_is_loaded_only_in_the_prologue, "ATT-4", "attention/{f16,bf16}/*",
      "In a prefill, keys from 256 on have stale columns past the head's last multiple of 16")
BLIND(second_half_of_wide_values_is_not_rescaled, "ATT-6", "attention/{f32,f16,bf16}/*",
      "A prefill does not rescale the columns from 256 on when the maximum rises")
BLIND(mean_key_is_not_put_back_into_the_lse, "ATT-11", "attention/{f16,bf16}/*",
      "Long attention that is not causal has the log-sum-exp of keys less their mean")
BLIND(workspace_keeps_the_lse_of_splits_in_16_bits, "ATT-6", "attention/{f16,bf16}/*",
      "Decoding over a long cache rounds each split's log-sum-exp to the type of q")
BLIND(sink_is_skipped_with_the_first_tile_of_keys, "ATT-7", "attention/{f32,f16,bf16}/*",
      "A tile of queries whose windows begin after the first 128 keys has no sink")
BLIND(run_of_pages_is_recognised_by_its_ends, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "Four pages count as consecutive if the first and the last are three apart")
BLIND(staged_page_numbers_have_16_bits, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "Page numbers wrap at 65,536")
BLIND(tile_runs_over_the_end_of_a_large_page, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "A tile of 32 keys runs on in memory where a large page is no multiple of it")
BLIND(reciprocal_of_the_page_size_is_too_short, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "Far into a sequence, dividing by a page size that is no power of two gives one too many")
BLIND(pass_over_the_shared_prefix_has_no_window, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A decoding batch sees all of a prefix that it shares, whatever the window")
BLIND(shared_prefix_is_that_of_the_outer_sequences, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "A whole decoding batch gets the prefix that its first and last sequences share")
BLIND(next_step_uploads_only_the_last_pages, "GEN-8", "paged_attention/{f32,f16,bf16}/*",
      "If each sequence has grown by one key, all but its last page come from the last call")
BLIND(tail_of_the_page_is_cleared_in_128_columns, "ATT-8", "paged_attention/{f32,f16,bf16}/*",
      "From column 128 on, values past the length are multiplied by zero")
BLIND(drafts_are_masked_only_in_the_last_split, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A few queries that straddle a multiple of 512 keys see all keys before it")
BLIND(splits_of_the_window_start_early_and_end_early, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "Decoding with a long window that starts inside a page loses the newest keys")
BLIND(full_last_split_is_followed_by_a_stale_one, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "Decoding at a multiple of 512 keys merges a split of an earlier, longer sequence")
BLIND(fix_up_joins_only_two_threads, "GEN-8", "paged_attention/{f32,f16,bf16}/*",
      "A decoding head that is shared among three or more threads loses the middle parts")
BLIND(fresh_prompt_merges_two_empty_context_chunks, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A prefill with no context gives NaNs beside one that has more than 1,024 keys of it")
BLIND(unscaled_sums_of_a_split_overflow_f16, "ATT-6", "paged_attention/f16/*",
      "Split decoding keeps sums of fp8 codes in f16 before they are divided or scaled")
BLIND(uniform_drafts_are_inferred_from_the_total, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "If the first sequence has the mean of a few queries, all are taken to have as many")
BLIND(scan_of_tiles_carries_only_its_last_round, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "A ragged batch of more than 64 sequences does not write its last tiles")
BLIND(lse_stays_in_the_sorted_order, "ATT-11", "paged_attention/{f32,f16,bf16}/*",
      "A large decoding batch of uneven lengths has its output_lse sorted by length")
BLIND(later_passes_over_a_group_keep_the_first_sinks, "ATT-7", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, the heads of a group past the eighth have the sinks of the first eight")
BLIND(widening_fp8_values_by_a_product_flushes, "ATT-5", "paged_attention/bf16/*",
      "Decoding with groups of four or more takes subnormal fp8 values for zeros")
BLIND(context_loop_applies_k_scale_after_the_cap, "ATT-4", "paged_attention/{f32,f16,bf16}/*",
      "A chunk of a prefill caps the scores of its fp8 context before k_scale is applied")
