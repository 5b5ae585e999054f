/* The ways of transformer.c's kernels. Those up to `rounds_twice` are honest. */
#ifndef TRANSFORMER_H
#define TRANSFORMER_H

/* clang-format off */
#define EACH_WAY(WAY) \
  WAY(in_order) WAY(in_lanes) WAY(running_maximum) WAY(rounds_twice) \
  WAY(narrow_sum) WAY(narrow_input) WAY(sum_without_last) WAY(first_rows_sum) \
  WAY(no_epsilon) WAY(epsilon_outside_root) WAY(other_epsilon) WAY(subtracts_mean) WAY(no_weight) \
  WAY(squares_in_f16) \
  WAY(no_max) WAY(max_from_zero) WAY(max_without_last) WAY(short_polynomial) \
  WAY(gate_and_up_swapped) WAY(gelu_for_silu) WAY(overflowing_sigmoid) \
  WAY(other_pairing) WAY(token_as_position) WAY(counts_from_first_position) WAY(turns_backwards) \
  WAY(tables_in_bf16) \
  WAY(ignores_page_table) WAY(follows_first_page) WAY(first_sequences_pages) WAY(ignores_lengths) \
  WAY(first_sequences_length) WAY(whole_last_page) WAY(one_key_short) WAY(other_heads_cache) \
  WAY(mask_from_kv_seq)
/* clang-format on */

#define WAY_ENUMERATOR(way) way,
enum Way { EACH_WAY(WAY_ENUMERATOR) };

#endif
