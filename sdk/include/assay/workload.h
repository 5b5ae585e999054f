/* A workload knows its parameters, tensors, inputs and right answers. It knows no backend. */
#ifndef ASSAY_WORKLOAD_H
#define ASSAY_WORKLOAD_H

#include <assay/base.h>
#include <assay/tensor.h>

ASSAY_BEGIN_C

#define ASSAY_WORKLOAD "assay.workload/1"

/* A run of one tensor's elements, counted in row-major order as if it had no padding. */
typedef struct assay_elements {
  uint64_t size;
  uint64_t tensor; /* Its index in the problem's list. */
  uint64_t first;
  uint64_t count;
  void* data; /* Room for `count` elements of the tensor's type. */
} assay_elements;
ASSAY_PIN(assay_elements, data, 32);

/* What a check may look at. Read in chunks: a tensor may fill most of the machine's memory. Its
 * functions may be called from the tasks of `parallel`, at once. */
typedef struct assay_evidence {
  uint64_t size;
  void* context;
  uint64_t pattern; /* The inputs' pattern. */
  uint64_t seed;    /* For choosing samples; it differs from check to check. */
  /* What the operation was given. The host makes it again with `fill`, and puts in its own changes:
   * it is never the device's copy. */
  assay_status (*read_input)(void* context, const assay_elements* into, const assay_sink* sink);
  /* What the operation left. */
  assay_status (*read_output)(void* context, const assay_elements* into, const assay_sink* sink);
  /* Points `indices` at what a check that samples must cover, and returns how many elements: an
   * input's that the host changed, or an output's that differ from an earlier answer. */
  uint64_t (*changed)(void* context, uint64_t tensor, const uint64_t** indices);
  /* Calls `task` for each index below `count`, on all the CPUs, and waits. Not from a task. */
  void (*parallel)(void* context, uint64_t count, void (*task)(void* argument, uint64_t index),
                   void* argument);
  /* If above 0, the solution is approximate: the norm of an output's error may be this share of the
   * norm of its right answer. A check that allows that gives `rms_error`, the share that it found.
   */
  double rms_tolerance;
} assay_evidence;
ASSAY_PIN(assay_evidence, parallel, 56);
ASSAY_PIN(assay_evidence, rms_tolerance, 64);

/* Which of a device's ceilings a problem's rate measures. */
#define ASSAY_CEILING_NONE 0
#define ASSAY_CEILING_ARITHMETIC 1
#define ASSAY_CEILING_MEMORY 2
#define ASSAY_CEILING_APART 3 /* It measures a link or a latency: no roofline applies. */

/* A workload with its parameters. It and all that it points to live until `destroy`. */
typedef struct assay_problem {
  uint64_t size;
  void* state;
  const assay_tensor* const* tensors; /* In the order in which solutions get them. */
  uint64_t flops;                     /* For one operation; 0 where there is nothing to count. */
  uint64_t read_bytes;
  uint64_t write_bytes;
  assay_dtype arithmetic; /* The type whose peak rate bounds the FLOPs. */
  uint32_t ceiling;
  /* How many kinds of input it has: at least 1. Pattern 0 is random, and is the one that is timed.
   * The others serve checks alone, as small integers do for sums. */
  uint64_t patterns;

  /* Makes part of an input. An element depends only on the pattern, the seed, its tensor and its
   * index. The host mixes in single elements made from other seeds, and `check` must still hold.
   * Called from any thread, at once. May be NULL if there is no input. */
  assay_status (*fill)(void* state, uint64_t pattern, uint64_t seed, const assay_elements* into,
                       const assay_sink* sink);
  /* Returns ASSAY_WRONG, explaining with the tensor, the index, what was found, what was expected
   * and how many are off, and gives a map of that `tensor` and `index` as numbers. Otherwise gives
   * a map: `coverage`, a few words on what it saw; optionally `error_of_bound`, the worst error as
   * a share of its bound, and `selects` (docs/plugins.md). The host looks at guard bands, and fails
   * a NaN in an output unless this takes the blame by ASSAY_FAILED. NULL if there is no check. */
  assay_status (*check)(void* state, const assay_evidence* evidence, const assay_sink* sink);
  /* Gives a map of its own metrics for an operation that took this long. May be NULL. */
  assay_status (*metrics)(void* state, double time_ns, const assay_sink* sink);
  void (*destroy)(void* state);
  /* Whether the host may mix elements from several seeds in this input. Not if they must agree with
   * each other, as a sparse matrix's offsets do. NULL if it may in all. */
  uint32_t (*may_mix)(void* state, uint64_t tensor);
  /* Gives a map of the values of the parameters with ASSAY_FIELD_DERIVED. May be NULL. */
  assay_status (*derived)(void* state, const assay_sink* sink);
} assay_problem;
ASSAY_PIN(assay_problem, destroy, 88);
ASSAY_PIN(assay_problem, derived, 104);

typedef struct assay_workload {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line. */
  const assay_field* const* params;
  const assay_field* const* metrics;
  /* `params` is a map with every field of the schema, each within its range. It must be quick, as
   * `assay validate` calls it for every problem. Parameters that do not fit together are
   * ASSAY_INVALID; start the explanation with the name of the one to change. */
  assay_status (*pose)(void* data, const assay_value* params, const assay_problem** problem,
                       const assay_sink* sink);
  /* Gives a map of the parameters that make a problem whose largest tensor has about this many
   * elements; the others keep their defaults. May be NULL. */
  assay_status (*shape)(void* data, uint64_t elements, const assay_sink* sink);
  /* For a workload whose `pose` is slow or runs a user's code. If it is not NULL, `assay validate`
   * and planning call it in place of `pose`, to check the parameters. It fails as `pose` does. */
  assay_status (*validate)(void* data, const assay_value* params, const assay_sink* sink);
  /* Of a defined workload: the solutions of the workload of this name serve it too. May be NULL. */
  const char* family;
} assay_workload;
ASSAY_PIN(assay_workload, shape, 56);
ASSAY_PIN(assay_workload, family, 72);

ASSAY_END_C
#endif
