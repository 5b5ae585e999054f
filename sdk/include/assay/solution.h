/* A solution is one way to run a workload on some backends. It knows nothing of timing. */
#ifndef ASSAY_SOLUTION_H
#define ASSAY_SOLUTION_H

#include <assay/backend.h>
#include <assay/base.h>
#include <assay/tensor.h>

ASSAY_BEGIN_C

#define ASSAY_SOLUTION "assay.solution/1"

/* Knobs are being searched, or the case sets some. Offer every value that the library has, by its
 * own exhaustive search where it has one. A value must mean the same with and without this flag. */
#define ASSAY_JOB_EXHAUSTIVE 1u

/* A problem on an open device. The one that `create` gets lives until the operation's end. */
typedef struct assay_job {
  uint64_t size;
  void* context;
  const assay_value* params;
  const assay_tensor* const* tensors; /* They have buffers in `create`, but no contents yet. */
  const assay_backend* backend;       /* Every field of this header's version is there. */
  assay_device* device;
  const assay_value* facts; /* The device's; `threads` is what it was opened with. */
  /* Device memory for the operation's own use, in `create` only. The host reports its size, and
   * releases it after `destroy`. */
  assay_status (*workspace)(void* context, uint64_t bytes, assay_buffer** buffer,
                            const assay_sink* sink);
  uint64_t max_workspace_bytes; /* For all of it together: more is ASSAY_UNSUPPORTED. */
  uint64_t flags;
} assay_job;
ASSAY_PIN(assay_job, flags, 72);

/* `enqueue` waits for the device, which rules out timers that hold the queue or record it. */
#define ASSAY_OPERATION_SYNCHRONISES 1u
/* `enqueue` does more than queue work, such as allocating, so a recording cannot stand for it. */
#define ASSAY_OPERATION_NOT_REPLAYABLE 2u

/* A job made ready to run. It lives until `destroy`. */
typedef struct assay_operation {
  uint64_t size;
  void* state;
  uint64_t flags;
  /* Puts the whole operation on the device's queue, once. This call is what is timed. */
  assay_status (*enqueue)(void* state, const assay_sink* sink);
  /* Copies inputs into a layout of the solution's own. The host calls it, untimed, each time that
   * it has changed them, and the result says so. NULL if inputs are used as they lie. */
  assay_status (*repack)(void* state, const assay_sink* sink);
  /* Gives a map of its own metrics, after the timed operations. May be NULL. */
  assay_status (*metrics)(void* state, const assay_sink* sink);
  void (*destroy)(void* state);
  /* Copies the results of the latest `enqueue` into the outputs, for an operation that leaves them
   * in memory of its own. The host calls it, untimed, before it reads an output. May be NULL. */
  assay_status (*collect)(void* state, const assay_sink* sink);
} assay_operation;
ASSAY_PIN(assay_operation, collect, 56);

/* Known by its name, its workload, and its backend or language. */
typedef struct assay_solution {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line. */
  const char* workload;
  /* It runs on the backend of this name, or on every backend that compiles this language. Set one
   * of the two; with neither, it runs on all. */
  const char* backend;
  const char* language;
  const assay_field* const* metrics;

  /* Opens the library that it needs, and gives that library's name and version as text, or returns
   * ASSAY_UNAVAILABLE. Called before the functions below. May be NULL. */
  assay_status (*library)(void* data, const assay_sink* sink);
  /* Says ASSAY_UNSUPPORTED if it cannot serve the job, before any tensor is allocated. Otherwise it
   * may give its knobs: a map from each name to a list of its values, the default first. May be
   * NULL. */
  assay_status (*accept)(void* data, const assay_job* job, const assay_sink* sink);
  /* Compiles and plans. `knobs` has a value for each. It may give a map of details for the result,
   * such as the instruction set that it chose. The host understands these:
   *   library_index   the library's own number for the algorithm
   *   code_hash       text that names the code; a case fails if it differs between rounds
   *   tile            a map: `extent`, the output's two tiled sizes; `size`, those of a tile;
   *                   `batch` and `split_k` (1 if absent); and `threads` in a block
   *
   * Values of knobs that do not fit together are ASSAY_UNSUPPORTED. */
  assay_status (*create)(void* data, const assay_job* job, const assay_value* knobs,
                         const assay_operation** operation, const assay_sink* sink);
  /* Compiles what `create` would, so that a `create` in another process finds it in a cache. That
   * process may be timing the device meanwhile, so this must enqueue nothing. The job's tensors
   * have no buffers, and it grants no workspace. A failure is ignored. May be NULL. */
  assay_status (*compile)(void* data, const assay_job* job, const assay_value* knobs,
                          const assay_sink* sink);
} assay_solution;
ASSAY_PIN(assay_solution, create, 80);
ASSAY_PIN(assay_solution, compile, 88);

ASSAY_END_C
#endif
