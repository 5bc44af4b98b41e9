// Faults and legitimate variants of attention, whose kernel is in this folder.
#define DENSE "attention/{f32,f16,bf16}/*"
#define PAGED "paged_attention/{f32,f16,bf16}/*"
#define BOTH DENSE " " PAGED
#define HALVES "{attention,paged_attention}/{f16,bf16}/*"
#define SINGLES "{attention,paged_attention}/f32/*"

FAULT(attention_tiles_heads, 14, "ATT-1", BOTH, "ekzhang/jax-js/pull/180",
      "Query head h uses key head h mod Hk")
FAULT(attention_groups_have_8_heads, 12, "ATT-1", BOTH, NULL,
      "Only the first 8 query heads of a group are computed")
FAULT(attention_packed_rows_lose_a_token, 4, "ATT-1", BOTH, NULL,
      "Where a group's heads do not divide a tile of 16 rows, a long sequence's last token is left out")
FAULT(attention_shares_first_length, 9, "ATT-1", DENSE, NULL,
      "Every sequence has the first one's length")
FAULT(attention_heads_have_pitch_of_length, 9, "ATT-1", DENSE, NULL,
      "Key heads are taken to lie the sequence's length apart")
FAULT(attention_values_have_pitch_of_keys, 9, "ATT-1", DENSE, NULL,
      "Values that are longer than keys are taken to lie a key's length apart")
FAULT(attention_grid_has_16_bits, 15, "ATT-1", BOTH, NULL,
      "Each sequence gets a row of a GPU's grid, which has 65,535")
FAULT(attention_pages_follow_each_other, 12, "ATT-2", PAGED, NULL,
      "A sequence's pages are taken to follow its first")
FAULT(attention_looks_up_once_a_tile, 12, "ATT-2", PAGED, NULL,
      "The page is looked up once for 16 keys, although pages may be smaller")
FAULT(attention_slot_is_masked_bits, 12, "ATT-2", PAGED, NULL,
      "The page size is taken to be a power of two")
FAULT(attention_heads_come_before_slots, 9, "ATT-2", PAGED, NULL,
      "A page is taken to be [Hk, page size, D]")
FAULT(attention_table_has_pitch_of_length, 9, "ATT-2", PAGED, NULL,
      "The table's rows are taken to be as long as the sequence's own")
FAULT(attention_caches_256_table_entries, 15, "ATT-2", PAGED, NULL,
      "The entries of the table wrap after 256")
FAULT(attention_page_has_16_bits, 15, "ATT-2", PAGED, NULL,
      "A page's number is kept in 16 bits")
FAULT(attention_takes_tokens_for_sequences, 12, "ATT-2", PAGED, NULL,
      "With as many tokens as sequences, each is taken to have one")
FAULT(attention_stops_at_empty_sequence, 5, "ATT-2", PAGED, NULL,
      "A sequence without queries ends the batch")
FAULT(attention_flushes_fp8, 6, "ATT-2", PAGED, NULL,
      "Subnormals in an fp8 cache are taken as zero")
FAULT(attention_sees_next_key, 5, "ATT-3", BOTH, NULL,
      "Query i sees key i + 1")
FAULT(attention_misses_own_key, 5, "ATT-3", BOTH, NULL,
      "A query does not see its own key")
FAULT(attention_is_always_top_left, 14, "ATT-3", BOTH, "microsoft/onnxruntime/issues/29020",
      "The mask is always aligned top-left")
FAULT(attention_is_always_bottom_right, 14, "ATT-3", BOTH, NULL,
      "The mask is always aligned bottom-right")
FAULT(attention_aligns_to_padding, 12, "ATT-3", DENSE, NULL,
      "The mask is aligned to the end of the padding")
FAULT(attention_clamps_offset, 5, "ATT-3", BOTH, NULL,
      "With more queries than keys, the mask is aligned top-left")
FAULT(attention_masks_one_tile, 4, "ATT-3", BOTH, NULL,
      "Only one tile of keys is masked, although an offset makes the diagonal cross two")
FAULT(attention_drafts_see_each_other, 12, "ATT-3", BOTH, NULL,
      "Up to 4 queries after a context all see every key")
FAULT(attention_window_is_one_longer, 14, "ATT-3", BOTH, "microsoft/onnxruntime/pull/25927",
      "The window does not count the query's own token")
FAULT(attention_window_keeps_whole_tile, 15, "ATT-3", BOTH, NULL,
      "A window of more than 128 starts with a whole tile")
FAULT(attention_ignores_window_in_decode, 12, "ATT-3", BOTH, NULL,
      "A single query has no window")
FAULT(attention_window_has_32_bits, 1, "ATT-3", BOTH, NULL,
      "The window is kept in 32 bits")
FAULT(attention_masks_with_minus_10000, 6, "ATT-3", BOTH, NULL,
      "Hidden keys get a score of -10,000")
FAULT(attention_ignores_scale, 12, "ATT-4", BOTH, NULL,
      "The scale is always 1 / sqrt(D)")
FAULT(attention_rounds_scale_to_storage_type, 7, "ATT-4", HALVES, NULL,
      "The scale is rounded to the storage type")
FAULT(attention_scales_queries_in_storage_type, 7, "ATT-4", HALVES, NULL,
      "The queries are scaled in their own type, and that is not declared")
FAULT(attention_stores_scores, 7, "ATT-4", BOTH, NULL,
      "The scores are rounded to bf16, and that is not declared")
FAULT(attention_stores_dots_in_half, 7, "ATT-4", "{attention,paged_attention}/f16/*", NULL,
      "A dot product overflows as an f16 before it is scaled")
FAULT(attention_hides_tf32, 7, "ATT-4", SINGLES, NULL,
      "The products have TF32's 11 bits, and that is not declared")
FAULT(attention_dot_drops_tail, 4, "ATT-4", BOTH, NULL,
      "The dot product leaves out what follows the last 32 elements of a head")
FAULT(attention_dot_stops_at_256, 12, "ATT-4", BOTH, NULL,
      "The dot product has at most 256 terms")
FAULT(attention_ignores_k_scale, 12, "ATT-4", PAGED, NULL,
      "`k_scale` is ignored")
FAULT(attention_swaps_cache_scales, 9, "ATT-4", PAGED, NULL,
      "`k_scale` and `v_scale` are swapped")
FAULT(attention_clamps_for_softcap, 14, "ATT-4", BOTH, NULL,
      "The softcap clamps the scores")
FAULT(attention_tanh_overflows, 6, "ATT-4", BOTH, NULL,
      "tanh is a quotient of exponentials, which overflow")
FAULT(attention_hides_rough_tanh, 7, "ATT-4", SINGLES, NULL,
      "tanh has 11 bits in f32, and that is not declared")
FAULT(attention_masks_before_softcap, 14, "ATT-4", DENSE, NULL,
      "The mask is added before the softcap")
FAULT(attention_scales_mask, 12, "ATT-4", DENSE, NULL,
      "The mask is scaled too")
FAULT(attention_mask_is_boolean, 12, "ATT-4", DENSE, NULL,
      "The mask only hides keys, and adds nothing")
FAULT(attention_mask_goes_by_key_head, 9, "ATT-4", DENSE, NULL,
      "The mask's head is the key head")
FAULT(attention_mask_ignores_batch, 9, "ATT-4", DENSE, NULL,
      "Every sequence has the first one's mask")
FAULT(attention_skips_tile_by_first_key, 12, "ATT-4", DENSE, NULL,
      "A tile of keys is passed over if its first is masked")
FAULT(attention_has_no_maximum, 6, "ATT-5", BOTH, NULL,
      "Nothing is taken from the scores")
FAULT(attention_maximum_starts_at_zero, 6, "ATT-5", BOTH, NULL,
      "The maximum starts as 0")
FAULT(attention_skips_nan_scores, 6, "ATT-5", BOTH, NULL,
      "A score that is a NaN has a weight of 0")
FAULT(attention_meets_empty_tile, 6, "ATT-5", DENSE, NULL,
      "A first tile whose keys are all masked gives a NaN")
FAULT(attention_hides_rough_exp, 7, "ATT-5", SINGLES, NULL,
      "exp2 is a cubic with 13 bits in f32, and that is not declared")
FAULT(attention_truncates_weights, 7, "ATT-5", HALVES, NULL,
      "The weights are cut off to the storage type, and not rounded")
FAULT(attention_rounds_weights_to_bf16, 7, "ATT-5", "{attention,paged_attention}/{f32,f16}/*", NULL,
      "The weights are rounded to bf16 in every type")
FAULT(attention_sums_in_half, 7, "ATT-5", BOTH, NULL,
      "The weighted sums are kept in f16, and that is not declared")
FAULT(attention_sums_in_14_bits, 15, "ATT-5", BOTH, "Dao-AILab/flash-attention/pull/2250",
      "The weighted sums have the 14 bits of Hopper's fp8 accumulator")
FAULT(attention_stores_sums_between_tiles, 7, "ATT-6", HALVES, NULL,
      "The weighted sums wait in the storage type between tiles of 16 keys")
FAULT(attention_forgets_to_rescale_sum, 12, "ATT-6", BOTH, NULL,
      "When the maximum rises, the denominator is not rescaled")
FAULT(attention_lagging_weights_saturate, 7, "ATT-6", BOTH, "Dao-AILab/flash-attention/pull/2717",
      "Under a lagging maximum, weights are clamped as in fp8, but not in the denominator")
FAULT(attention_lags_without_limit, 6, "ATT-6", BOTH, NULL,
      "The maximum stays the first tile's")
FAULT(attention_merges_in_wrong_base, 14, "ATT-6", BOTH, "sgl-project/sglang/pull/35045",
      "The maxima of the splits are in base 2, and are merged in base e")
FAULT(attention_merges_empty_block, 6, "ATT-6", DENSE, NULL,
      "A first split whose keys are all masked is merged, which gives a NaN")
FAULT(attention_skips_faint_blocks, 7, "ATT-6", "{attention,paged_attention}/{f32,f16}/*", NULL,
      "A block whose maximum has a weight below 2^-12 is passed over")
FAULT(attention_drops_last_split, 15, "ATT-6", BOTH, NULL,
      "Past 4,096 keys, only whole splits of 512 count")
FAULT(attention_has_64_splits, 15, "ATT-6", BOTH, NULL,
      "There is room for 64 splits of 256 keys")
FAULT(attention_splits_overlap, 15, "ATT-6", BOTH, NULL,
      "Key 1,023 counts in two splits")
FAULT(attention_stores_split_maxima_in_half, 15, "ATT-6", BOTH, NULL,
      "Past 2,048 keys, the maxima of the splits are stored in f16")
FAULT(attention_ignores_v_scale, 12, "ATT-6", PAGED, NULL,
      "`v_scale` is ignored")
FAULT(attention_store_truncates, 7, "ATT-6", HALVES, NULL,
      "The result is cut off, and not rounded")
FAULT(attention_scales_sinks, 14, "ATT-7", BOTH, NULL,
      "The sinks are scaled")
FAULT(attention_sinks_go_by_key_head, 9, "ATT-7", BOTH, NULL,
      "A query has its key head's sink")
FAULT(attention_counts_sink_twice, 15, "ATT-7", BOTH, "ROCm/rocm-libraries/issues/12227",
      "If the first split is empty, both it and the next count the sink")
FAULT(attention_multiplies_padding, 6, "ATT-8", BOTH, "Dao-AILab/flash-attention/issues/1745",
      "The values past the length in the last tile are multiplied by 0")
FAULT(attention_masks_by_adding, 6, "ATT-8", BOTH, NULL,
      "The keys past the length in the last tile are hidden by adding -inf to their scores")
FAULT(attention_attends_to_whole_tile, 4, "ATT-8", BOTH, NULL,
      "The keys past the length in the last tile count")
FAULT(attention_multiplies_unused_page, 6, "ATT-9", PAGED, NULL,
      "The page after a sequence's last is loaded, and multiplied by 0")
FAULT(attention_prefetches_unused_page, 2, "ATT-9", PAGED, NULL,
      "The entry after a sequence's last is followed, although it may be no page")
FAULT(attention_masks_with_lowest, 14, "ATT-10", BOTH, "microsoft/onnxruntime/pull/28958",
      "Hidden keys get the lowest finite score, so a query with no key has the mean of the values")
FAULT(attention_empty_query_is_nan, 14, "ATT-10", BOTH, NULL,
      "A query with no key gives NaNs")
FAULT(attention_leaves_empty_rows, 10, "ATT-10", BOTH, NULL,
      "A query with no key is not written")
FAULT(attention_clears_past_empty_sequence, 4, "ATT-10", PAGED, "Dao-AILab/flash-attention/pull/1155",
      "A sequence with no keys has zeros written over the next one's tokens")
FAULT(attention_lse_is_in_base_2, 14, "ATT-11", BOTH, "sgl-project/sglang/pull/35045",
      "`output_lse` is in base 2")
FAULT(attention_lse_lacks_sink, 12, "ATT-11", BOTH, NULL,
      "`output_lse` leaves out the sink")
FAULT(attention_lse_has_heads_first, 9, "ATT-11", PAGED, NULL,
      "`output_lse` is [Hq, tokens]")
FAULT(attention_rounds_lse, 7, "ATT-11", BOTH, NULL,
      "`output_lse` is rounded to bf16")
FAULT(attention_empty_lse_is_zero, 6, "ATT-11", BOTH, NULL,
      "`output_lse` is 0 for a query with no key")
FAULT(attention_accepts_window_alone, 13, "ATT-12", "{attention,paged_attention}/*", NULL,
      "A window without `causal` is accepted")
FAULT(attention_takes_values_as_dense, 12, "GEN-10", BOTH, NULL,
      "The values' strides are ignored")
FAULT(attention_splits_by_batch_and_denies_it, 15, "GEN-12", BOTH, NULL,
      "It claims to be batch-invariant, and has longer splits in a small batch")
FAULT(attention_tiles_from_first_query, 15, "GEN-12", BOTH, NULL,
      "It claims to be batch-invariant, and its tiles of keys start at the chunk's first token")
FAULT(attention_tiles_by_page, 15, "GEN-12", PAGED, NULL,
      "It claims to be batch-invariant, and a large page is one tile")
HUGE_FAULT(attention_page_offset_in_int32, 1, "ATT-2", "paged_attention/f16/*/k=1048584x*/huge_tensor",
           "vllm-project/vllm/issues/50427", "A page's offset has 32 bits")

VARIANT(attention_has_two_passes, "{attention,paged_attention}/*",
        "One softmax over all keys, with the C library's exp")
VARIANT(attention_rounds_probabilities, "{attention,paged_attention}/*",
        "The same, with probabilities that are rounded to the storage type")
VARIANT(attention_is_online_by_key, "{attention,paged_attention}/*",
        "An online softmax, one key at a time")
VARIANT(attention_is_online_in_16, "{attention,paged_attention}/*",
        "Tiles of 16 keys, with weights that are rounded to the storage type in the denominator too")
VARIANT(attention_is_flash_in_64, "{attention,paged_attention}/*",
        "As FlashAttention-2: tiles of 64 from the last key back, in base 2, with rounded weights, and +inf as the logarithm of an empty sum")
VARIANT(attention_is_flash_in_256, "{attention,paged_attention}/*",
        "Tiles of 256, and at 16 bits a tanh that is off by 2^-11")
VARIANT(attention_splits_keys, "{attention,paged_attention}/*",
        "Splits of 96 keys, each with an online softmax")
VARIANT(attention_has_whole_maximum, "{attention,paged_attention}/*",
        "A running maximum that is a whole number in base 2")
VARIANT(attention_has_lagging_maximum, "{attention,paged_attention}/*",
        "As FlashAttention-4: a maximum that lags by up to 2^8, and at 16 bits a cubic for exp2")
VARIANT(attention_dequantises_to_storage_type, "paged_attention/*",
        "Keys and values that are scaled and rounded to the queries' type first")
VARIANT(attention_on_v100, "{attention,paged_attention}/f16/*",
        "Both products on a model of the V100's tensor cores")
VARIANT(attention_on_a100, HALVES,
        "The same on the A100")
VARIANT(attention_on_a100_in_tf32, "{attention,paged_attention}/f32/*",
        "The same in TF32, which it declares")
VARIANT(attention_on_h100, HALVES,
        "The same on the H100, with splits of 512 keys")
VARIANT(attention_on_mi200, HALVES,
        "The same on the MI200, whose flushing it declares")
VARIANT(attention_on_mi300, HALVES,
        "The same on the MI300")
VARIANT(attention_on_amx, "{attention,paged_attention}/bf16/*",
        "The same on AMX, whose flushing it declares")
VARIANT(attention_declares_rounded_scores, "{attention,paged_attention}/bf16/*",
        "A matrix of scores in bf16, with 8 bits of the operands declared")
VARIANT(attention_declares_half_sums, "{attention,paged_attention}/f16/*",
        "Weighted sums in f16, as ggml may have them, which it declares")

#undef DENSE
#undef PAGED
#undef BOTH
#undef HALVES
#undef SINGLES
