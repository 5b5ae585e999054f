/* The pinned threads of a device that is the host's own processor. */
#ifndef ASSAY_ABILITIES_THREADS_H
#define ASSAY_ABILITIES_THREADS_H

#include <assay/backend.h>

ASSAY_BEGIN_C

#define ASSAY_THREADS "assay.threads/1"

typedef struct assay_threads {
  uint64_t size;
  /* Calls `task` on the first `count` threads at once, and waits for all. The caller is thread 0.
   * `count` is from 1 to the fact `threads`. */
  void (*run)(assay_device* device, uint32_t count, void (*task)(void* context, uint32_t thread),
              void* context);
  /* The system's number for the CPU that a thread is pinned to, for a library that brings threads
   * of its own. Those inherit the caller's pinning, so they must be moved. */
  uint32_t (*cpu)(assay_device* device, uint32_t thread);
} assay_threads;
ASSAY_PIN(assay_threads, cpu, 16);

ASSAY_END_C
#endif
