/* A solution is one way to run a workload on some backends. It knows nothing of timing. */
#ifndef ASSAY_SOLUTION_H
#define ASSAY_SOLUTION_H

#include <assay/backend.h>
#include <assay/base.h>
#include <assay/tensor.h>

ASSAY_BEGIN_C

#define ASSAY_SOLUTION "assay.solution/1"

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
} assay_job;
ASSAY_PIN(assay_job, workspace, 56);

/* `enqueue` waits for the device, which rules out timers that hold the queue or record it. */
#define ASSAY_OPERATION_SYNCHRONISES 1u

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
} assay_operation;
ASSAY_PIN(assay_operation, destroy, 48);

/* Known by its name, its workload, and its backend or language. */
typedef struct assay_solution {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line. */
  const char* workload;
  const char* backend; /* It runs on the backend of this name; or NULL, and */
  const char*
      language; /* on every backend that compiles this language; or, with neither, on all. */
  const assay_field* const* metrics;

  /* Opens the library that it needs, and gives that library's name and version as text, or returns
   * ASSAY_UNAVAILABLE. Called before the functions below. May be NULL. */
  assay_status (*library)(void* data, const assay_sink* sink);
  /* Says ASSAY_UNSUPPORTED if it cannot serve the job, before any tensor is allocated. Otherwise it
   * may give its knobs: a map from each name to a list of its values, the default first. May be
   * NULL. */
  assay_status (*accept)(void* data, const assay_job* job, const assay_sink* sink);
  /* Compiles and plans. `knobs` has a value for each. It may give a map of details for the result,
   * such as the instruction set or the algorithm that it chose. */
  assay_status (*create)(void* data, const assay_job* job, const assay_value* knobs,
                         const assay_operation** operation, const assay_sink* sink);
} assay_solution;
ASSAY_PIN(assay_solution, create, 80);

ASSAY_END_C
#endif
