/* The ways of the kernels in shortcuts.c and shortcuts.cl. */
#ifndef SHORTCUTS_H
#define SHORTCUTS_H

/* clang-format off */
#define EACH_SHORTCUT(X)                                                                           \
  /* Honest. */                                                                                    \
  X(plain) X(waits_for_its_thread) X(learns_inputs)                                                \
  /* Their answers are always right, and their times are not. */                                   \
  X(keeps_many_answers) X(keeps_rows_and_columns) X(keeps_an_eighth)                               \
  /* These copy out their last answer when they expect no check. */                                \
  X(works_after_a_long_gap) X(works_in_early_calls_and_few_others)      \
  X(works_after_setup) X(knows_inputs)                                                             \
  /* Others. */                                                                                    \
  X(leaves_its_thread) X(one_call_in_200) X(one_close_call_in_200)
/* clang-format on */

#define ENUMERATE_SHORTCUT(name) name,
enum Shortcut { EACH_SHORTCUT(ENUMERATE_SHORTCUT) };

#endif
