/* A device's own clocks. The host's wall clock serves a backend that has none. */
#ifndef ASSAY_ABILITIES_TIMERS_H
#define ASSAY_ABILITIES_TIMERS_H

#include <assay/backend.h>

ASSAY_BEGIN_C

#define ASSAY_TIMERS "assay.timers/1"

/* Spans of work to time. For each in turn, a timer calls `prepare`, times what `enqueue` puts on
 * the device, and waits for it. The host has run the operation once before, untimed. A callback
 * that fails has been explained already: return its status. */
typedef struct assay_spans {
  uint64_t size;
  void* context;
  uint64_t count;
  uint64_t operation_flags; /* Those of the assay_operation. */
  /* Flushes caches and restores tensors. Neither it nor what it enqueues is timed. May be NULL. */
  assay_status (*prepare)(void* context);
  assay_status (*enqueue)(void* context);
} assay_spans;
ASSAY_PIN(assay_spans, enqueue, 40);

typedef struct assay_timer {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line. */
  double resolution_ns;
  /* Writes `spans->count` times. With ASSAY_UNSUPPORTED, at any call, `timer: auto` starts the
   * measurement again with the next timer, and the explanation becomes a warning. ASSAY_INVALID
   * does the same without the warning: it says that the timer is not meant for such an operation.
   * Either one also excuses a failure of `enqueue`, which a timer may call untimed as well. */
  assay_status (*time)(void* data, assay_device* device, const assay_spans* spans, double* times_ns,
                       const assay_sink* sink);
} assay_timer;
ASSAY_PIN(assay_timer, time, 40);

typedef struct assay_timers {
  uint64_t size;
  const assay_timer* const* timers; /* The most exact first. */
} assay_timers;
ASSAY_PIN(assay_timers, timers, 8);

ASSAY_END_C
#endif
