/* For solutions and workloads that work only inside another program, such as an interpreter.
 *
 * That program is a runtime. The host starts it once for a run, has it load what is slow to load,
 * and forks from it the workers of the cases that need it. Such a worker serves one solution. */
#ifndef ASSAY_RUNTIME_H
#define ASSAY_RUNTIME_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_RUNTIMES "assay.runtimes/1"

/* A service. */
typedef struct assay_runtimes {
  uint64_t size;
  /* Says that the solution or workload whose `data` this is needs the runtime that `command`
   * starts. Call it before handing over the table. Only what runs a case is called in the runtime:
   * the rest, such as `define`, `validate` and planning's `pose`, must work outside it too. */
  void (*require)(const void* data, const char* const* command, const char* const* preload);
} assay_runtimes;
ASSAY_PIN(assay_runtimes, require, 8);

/* What a runtime lends the host. */
typedef struct assay_runtime {
  uint64_t size;
  /* Loads one of the names that `require` was given, maybe again. It must open no device, and leave
   * no thread that a fork would break. A failure is for the case to meet, and report. */
  void (*preload)(const char* name);
  /* As the system's fork, with all that the runtime must do around it. */
  int32_t (*fork_process)(void);
} assay_runtime;
ASSAY_PIN(assay_runtime, fork_process, 16);

/* The command gets one more argument, the path of a library. It loads that, and calls this function
 * of it, which never returns. Descriptors up to 5 are the host's. */
__attribute__((visibility("default"))) void assay_runtime_serve(const assay_runtime* runtime);

ASSAY_END_C
#endif
