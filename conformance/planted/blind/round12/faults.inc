BLIND(mask_is_taken_for_causal_by_its_outer_rows, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A square mask whose first and last rows are causal is replaced by the causal kernel")
BLIND(tile_with_nothing_hidden_drops_its_bias, "ATT-4", "attention/{f32,f16,bf16}/*",
      "If a mask hides any key, its whole tiles that hide none are not added")
BLIND(padding_mask_is_counted_into_a_length, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A batch's mask of padding counts as padding on the right, wherever it is")
BLIND(folded_group_takes_mask_rows_in_turn, "ATT-4", "attention/{f32,f16,bf16}/*",
      "A few queries with grouped heads over a long cache get each other's rows of the mask")
BLIND(list_of_hidden_tiles_is_cached_by_address, "GEN-8", "attention/{f32,f16,bf16}/*",
      "A prefill skips the tiles that an earlier mask at the same address hid")
BLIND(vector_path_does_not_check_the_address_of_the_mask, "GEN-5", "attention/{f32,f16,bf16}/*",
      "A prefill with aligned q, k and v traps on a mask that is not aligned")
BLIND(edge_of_the_window_is_masked_in_two_tiles, "ATT-3", "attention/{f32,f16,bf16}/*",
      "Where a long window's edge crosses three tiles of keys, all of the third is seen")
BLIND(shifted_last_tile_keeps_its_first_key, "ATT-3", "attention/{f32,f16,bf16}/*",
      "The queries that a long prefill's last tile redoes lose the oldest keys of their windows")
BLIND(diagonal_compares_positions_in_f16, "ATT-3", "attention/f16/*",
      "Past position 2,048, some queries of a prefill see the next few keys")
BLIND(cluster_of_two_tiles_straddles_key_heads, "ATT-1", "attention/{f16,bf16}/*",
      "With an odd number of tiles, the first tile of every other head has the wrong keys")
BLIND(shares_of_equal_area_leave_gaps, "GEN-6", "attention/{f32,f16,bf16}/*",
      "A long causal prefill with more threads than heads misses queries between two threads")
BLIND(split_finds_its_values_by_the_depth_of_keys, "ATT-6", "attention/{f32,f16,bf16}/*",
      "Split decoding starts at the wrong values where they are narrower than the keys")
BLIND(odd_last_value_is_paired_with_padding, "ATT-8", "attention/bf16/*",
      "A prefill multiplies the value just past an odd length by zero")
BLIND(pipeline_fetches_a_tile_after_the_last, "GEN-3", "attention/{f32,f16,bf16}/*",
      "Long attention with whole tiles and no mask reads past the end of k")
BLIND(product_of_norms_serves_as_the_maximum, "ATT-5", "attention/{f32,bf16}/*",
      "Long bidirectional attention loses its weights if some key has a large norm")
BLIND(emulated_exponential_has_no_lower_clamp, "ATT-5", "attention/{f16,bf16}/*",
      "In a prefill's inner tiles, some scores far below the maximum get enormous weights")
BLIND(three_pass_product_drops_the_low_half_of_keys, "ATT-4", "attention/f32/*",
      "A large prefill keeps only 11 bits of each key")
BLIND(small_scores_skip_the_softcap, "ATT-4", "attention/{f16,bf16}/*",
      "A prefill does not cap a tile whose scores are all below an eighth of the cap")
BLIND(faint_tiles_of_a_long_row_are_skipped, "ATT-6", "attention/{f32,f16,bf16}/*",
      "From 4,096 keys on, tiles with weights below 2^-12 are dropped, however many there are")
BLIND(sink_joins_in_the_epilogue_and_overflows, "ATT-11", "attention/{f32,f16,bf16}/*",
      "A prefill's output_lse is infinite where the sink is far above all scores")
BLIND(table_is_refilled_after_the_next_page_is_fetched, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, every 256th page of a sequence is the one 256 before it")
BLIND(prefill_keeps_byte_offsets_in_32_bits, "ATT-2", "paged_attention/{f32,f16,bf16}/*/huge_tensor",
      "A prefill's pages wrap at 4 GiB into the cache")
BLIND(staged_last_page_is_reused_by_a_longer_fork, "ATT-2", "paged_attention/{f32,f16,bf16}/*",
      "A decoding sequence that shares its last page with a shorter one has zeros for the rest")
BLIND(idle_lanes_gather_page_zero, "ATT-9", "paged_attention/{f32,f16,bf16}/*",
      "Decoding with small pages multiplies the values of page 0 by zero")
BLIND(context_is_rounded_up_to_whole_pages, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A chunk that begins inside a page counts its keys in that page twice")
BLIND(drafts_start_at_the_window_of_the_last, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "A few queries whose windows begin in two tiles lose the keys of the first")
BLIND(both_passes_of_a_cascade_add_the_sink, "ATT-7", "paged_attention/{f32,f16,bf16}/*",
      "A decoding batch with a shared prefix counts each sink twice")
BLIND(shared_prefix_reaches_into_the_queries, "ATT-3", "paged_attention/{f32,f16,bf16}/*",
      "Queries that lie in pages which the whole batch shares see all of those pages")
BLIND(unsplit_sequence_of_a_split_batch_misses_v_scale, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A short sequence that is decoded beside a long one is not multiplied by v_scale")
BLIND(empty_slot_merges_the_split_before_it, "ATT-10", "paged_attention/{f32,f16,bf16}/*",
      "In split decoding, a sequence with no keys gets the last split of the one before")
BLIND(replayed_launch_keeps_its_number_of_splits, "GEN-8", "paged_attention/{f32,f16,bf16}/*",
      "Decoding covers no more splits than the first of a run of calls with the same shapes")
BLIND(merge_weighs_only_whole_warps_of_columns, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "In split decoding, the columns past the last multiple of 32 are those of the first split")
BLIND(work_list_has_no_room_for_partial_splits, "ATT-6", "paged_attention/{f32,f16,bf16}/*",
      "A decoding batch of long, uneven sequences loses its last splits")
BLIND(search_for_the_sequence_stops_at_an_idle_one, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "In a large batch, the first tile after a sequence with no queries is not written")
BLIND(grid_is_counted_in_rows_and_tiles_in_tokens, "GEN-6", "paged_attention/{f32,f16,bf16}/*",
      "With a group that does not divide 128, some prefills do not write their last tokens")
BLIND(odd_key_head_is_left_out_of_the_pairs, "GEN-6", "paged_attention/{f16,bf16}/*",
      "A decoding batch with narrow heads does not write the last of an odd number of groups")
BLIND(padded_heads_race_with_the_next_group, "GEN-8", "paged_attention/{f32,f16,bf16}/*",
      "A decoding group that is padded to a power of two clears heads of a thread that ran earlier")
BLIND(accumulators_are_cleared_by_a_product_with_zero, "ATT-1", "paged_attention/{f32,f16,bf16}/*",
      "In a decoding batch, a NaN passes on to all later work of the same thread")
BLIND(heads_of_a_group_share_one_maximum, "ATT-5", "paged_attention/{f32,f16,bf16}/*",
      "In decoding, a head whose scores lie far below another's of its group loses its weights")
BLIND(scales_folded_into_f16_queries_flush, "ATT-4", "paged_attention/f16/*",
      "Decoding over an fp8 cache with a small k_scale takes small elements of q for zeros")
