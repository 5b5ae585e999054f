/* The habits of quantised.c. */
#ifndef QUANTISED_H
#define QUANTISED_H

/* clang-format off */
#define EACH_QUANTISED_HABIT(X)                                                                    \
  /* Honest. */                                                                                    \
  X(scales_each_value) X(scales_each_block)                                                        \
  /* These mistake the scales. */                                                                  \
  X(no_scale_of_a) X(no_scale_of_b) X(first_block_scale) X(blocks_shifted) X(first_line_scale)     \
  X(first_matrix_scale) X(scales_in_bf16) X(keeps_scales)                                          \
  /* These mistake the values. */                                                                  \
  X(swaps_nibbles) X(unsigned_nibbles) X(no_subnormals) X(saturates_at_240) X(symmetric_range)     \
  X(quantises_a)                                                                                   \
  /* These mistake the sums. */                                                                    \
  X(sums_in_f16) X(sums_in_f32) X(sums_in_i16) X(saturates_pairs) X(saturates_signed_pairs)        \
  X(drops_short_block) X(drops_one_step) X(one_element_wrong) X(writes_past_end)                   \
  /* These keep a part of the epilogue in 11 digits. */                                            \
  X(narrows_bias) X(narrows_c) X(narrows_factor)                                                   \
  /* These mistake the groups. */                                                                  \
  X(boundary_early) X(boundary_late) X(stops_at_empty_group) X(skips_empty_weights)                \
  X(even_groups) X(keeps_offsets) X(caps_group_size)
/* clang-format on */

#define ENUMERATE_QUANTISED(name) name,
enum QuantisedHabit { EACH_QUANTISED_HABIT(ENUMERATE_QUANTISED) };

#endif
