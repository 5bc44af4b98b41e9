BLIND(planes_of_the_mask_are_told_apart_by_their_number, "ATT-4", "attention/{f32,f16,bf16}/*",
      "With as many sequences as heads, a mask for each sequence goes by head")
BLIND(tile_stops_where_the_mask_of_its_last_query_does, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Over a long cache, 16 queries lose the tiles after the last that the last of them sees")
BLIND(trimmed_cache_shortens_the_pitch_of_the_mask, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Where all lengths end well before the cache does, the mask's rows start too early")
BLIND(jump_to_the_window_leaves_the_mask_behind, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A few queries whose window starts after the first tile have the mask's first columns")
BLIND(pair_with_one_hidden_key_votes_to_skip, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Decoding skips a tile of 32 keys if the mask hides one key of each pair")
BLIND(decoding_group_adds_the_bias_of_its_first_head, "ATT-4", "attention/{f32,f16,bf16}/*",
      "In decoding over a long cache, all heads of a group have the mask of the first")
BLIND(copy_of_the_mask_has_16_bits_for_its_pitch, "ATT-4", "attention/{f32,f16,bf16}/*",
      "Rows of the mask that have 64 KiB or more are read from the wrong place")
BLIND(bias_is_divided_by_the_scale_in_16_bits, "ATT-4", "attention/{f16,bf16}/*",
      "A prefill rounds the quotient of the mask and the scale to the type of q")
BLIND(denominator_is_summed_from_packed_weights, "ATT-5", "attention/{f16,bf16}/*",
      "Long bidirectional attention keeps eight parts of its denominator in the type of q")
BLIND(fallback_for_wide_heads_saves_unscaled_f16, "ATT-4", "attention/f16/*",
      "A head above 256 columns gives NaNs where a dot product is too large for f16")
BLIND(long_prefill_converts_bf16_values_to_f16, "ATT-5", "attention/bf16/*",
      "A long prefill's values overflow and underflow as in f16")
BLIND(softcap_serves_as_the_maximum, "ATT-5", "attention/{f32,bf16}/*",
      "A prefill loses the weights of a row whose scores lie near minus the cap")
BLIND(hidden_split_keeps_a_cleared_lse, "ATT-6", "attention/{f32,f16,bf16}/*",
      "In decoding, each split of 512 keys that the mask hides adds 1 to the denominator")
BLIND(heads_of_192_share_their_rotary_columns, "ATT-1", "attention/{f32,f16,bf16}/*",
      "A prefill with heads of 192 and 128 takes the last 64 columns of the first key head")
BLIND(head_of_a_tile_comes_from_a_float_reciprocal, "GEN-6", "attention/{f32,f16,bf16}/*",
      "With some numbers of tiles, such as 41, the first tile of some heads is not written")
BLIND(whole_tiles_of_keys_get_one_masked_step, "ATT-3", "attention/{f32,f16,bf16}/*",
      "A chunk with a partial tile of queries over whole tiles of keys sees later keys")
BLIND(retuned_tile_keeps_the_old_test_for_whole_tiles, "ATT-5", "attention/{f16,bf16}/*",
      "Long bidirectional heads of 128 count the zeros that fill their last tile of 176 keys")
BLIND(lse_is_stored_four_rows_at_a_time, "GEN-3", "attention/{f32,f16,bf16}/*",
      "A prefill whose queries are no multiple of four writes past the end of output_lse")
BLIND(threads_that_share_the_keys_leave_the_remainder, "GEN-8", "attention/{f32,f16,bf16}/*",
      "Long decoding with more threads than groups loses a few of the newest keys")
BLIND(generated_prefill_keeps_its_first_scale, "GEN-8", "attention/{f32,f16,bf16}/*",
      "A prefill has the scale of the first of a run of calls with the same shapes")
BLIND(window_is_switched_on_one_step_late, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "Decoding has no window if the longest sequence exceeds it by one key")
BLIND(bisection_is_unrolled_to_eight_steps, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "A ragged batch of more than 256 sequences does not write some of them")
BLIND(decoding_does_not_expect_idle_slots, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, the tokens after a sequence with no query get an earlier sequence's keys")
BLIND(longest_length_is_found_by_one_warp, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "Decoding covers no more splits than the longest of the first 32 sequences has")
BLIND(lse_of_the_prefills_is_advanced_by_tokens, "ATT-11", "paged_attention/{f32,f16,bf16}/*",
      "Prefills that follow sequences of one query store their output_lse too early")
BLIND(list_of_tiles_is_kept_while_the_totals_stay, "GEN-8", "paged_attention/{f32,f16,bf16}/*",
      "A batch misses tiles after one with as many sequences and tokens, divided otherwise")
BLIND(split_before_the_window_never_arrives, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "Decoding does not write a sequence whose long window starts after the first split")
BLIND(pass_over_the_shared_prefix_has_one_tile_of_rows, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "In a large decoding batch, rows past a key head's first 128 lose the shared prefix")
BLIND(large_page_is_cut_into_small_ones_by_a_shift, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "Large pages such as 528 are taken to lie a power of two apart")
BLIND(sorted_pages_cut_the_highest_one_short, "ATT-8", "paged_attention/{f32,f16,bf16}/*",
      "Long decoding reads all of its last page, and only part of the one with the highest number")
BLIND(tile_at_the_window_holds_one_page_number_too_few, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "Where a decoding window starts inside a page, each tile ends with keys from before it")
BLIND(lanes_of_a_head_are_added_as_a_power_of_two, "ATT-4", "paged_attention/{f16,bf16}/*",
      "Decoding without groups leaves some columns of a head such as 96 out of its scores")
BLIND(stale_keys_take_part_in_the_maximum, "ATT-8", "paged_attention/{f32,f16,bf16}/*",
      "Decoding loses its weights if a key past the length has a far larger score")
BLIND(sinks_of_packed_drafts_are_transposed, "ATT-7", "paged_attention/{f32,f16,bf16}/*",
      "A few queries with grouped heads get the sinks of other heads of the group")
BLIND(second_tile_of_drafts_restarts_the_diagonal, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "Where a few queries times the group exceed 64, the later ones lose their newest keys")
BLIND(bits_of_a_long_draft_come_from_one_word, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A chunk of 33 to 64 queries after a context sees later keys from its 33rd on")
BLIND(sink_is_not_divided_by_k_scale, "ATT-7", "paged_attention/{f32,f16,bf16}/*",
      "A prefill over an fp8 cache multiplies the sinks by k_scale")
BLIND(context_outside_the_window_has_an_infinite_lse, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A chunk gives NaNs for the queries whose windows have left its context")
BLIND(splits_estimate_the_maximum_from_both_ends, "ATT-5", "paged_attention/f16/*",
      "Split decoding overflows where a key in the middle scores far above those at the ends")
BLIND(weights_follow_an_unscaled_cache_into_fp8, "ATT-5", "paged_attention/{f32,f16,bf16}/*",
      "A prefill over an fp8 cache with scales of 1 rounds its weights to fp8")
