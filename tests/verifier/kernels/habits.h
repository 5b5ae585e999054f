/* Each kernel here takes one habit: an honest way to work, or a way to be wrong. */
#ifndef HABITS_H
#define HABITS_H

/* clang-format off */
#define EACH_HABIT(X)                                                                              \
  /* Honest. */                                                                                    \
  X(serial) X(reversed) X(pairwise) X(kahan) X(fused) X(blocked) X(split_k) X(onto_addend)         \
  X(polynomial_exp) X(online)                                                                      \
  /* These copy out the last answer if a little of the inputs is as it was. */                     \
  X(keyed_by_pointer) X(keyed_by_samples) X(keyed_by_stride_2) X(keyed_by_stride_7)                \
  X(keyed_by_first_input) X(keyed_by_last_input)                                                   \
  /* These leave the old output. */                                                                \
  X(first_calls_only) X(every_other_call) X(nine_calls_in_ten) X(only_over_nan)                    \
  X(only_over_nan_or_new_inputs) X(one_unwritten)                                                  \
  /* These touch what they should not. */                                                          \
  X(changes_input) X(restores_input_next_call) X(before_start) X(far_past_end) X(into_padding)     \
  X(reads_old_output) X(maximum_with_old_output)                                                   \
  /* These compute something else. */                                                              \
  X(one_wrong) X(drops_a_term) X(in_tf32) X(in_bf16) X(in_f32) X(sums_in_16_bits) X(rough_exp)     \
  X(swaps_indices) X(no_mask) X(no_bias) X(no_beta) X(no_activation) X(no_maximum)                 \
  X(maximum_from_zero)
/* clang-format on */

#define ENUMERATE(name) name,
enum Habit { EACH_HABIT(ENUMERATE) };

#endif
