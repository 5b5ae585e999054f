/* A device's hardware counters. The host reads them in a pass of their own, after the timing. */
#ifndef ASSAY_ABILITIES_COUNTERS_H
#define ASSAY_ABILITIES_COUNTERS_H

#include <assay/abilities/timers.h>

ASSAY_BEGIN_C

#define ASSAY_COUNTERS "assay.counters/1"

typedef struct assay_counters {
  uint64_t size;
  const assay_field* const* usual; /* Those that `counters: true` asks for. */
  /* Gives a map from each name to its value for one span. `names` are among the usual ones, or are
   * the hardware's own. It runs at least `spans->count` spans, and more if the counters do not fit
   * into one pass. For a counter that it lacks, it warns and leaves the name out. Where counting is
   * not permitted it returns ASSAY_UNAVAILABLE, and says how to permit it. */
  assay_status (*count)(assay_device* device, const char* const* names, const assay_spans* spans,
                        const assay_sink* sink);
} assay_counters;
ASSAY_PIN(assay_counters, count, 16);

ASSAY_END_C
#endif
