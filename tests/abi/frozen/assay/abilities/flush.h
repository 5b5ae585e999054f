/* Emptying a device's caches, for `cache: cold`. */
#ifndef ASSAY_ABILITIES_FLUSH_H
#define ASSAY_ABILITIES_FLUSH_H

#include <assay/backend.h>

ASSAY_BEGIN_C

#define ASSAY_FLUSH "assay.flush/1"

typedef struct assay_flush {
  uint64_t size;
  /* Enqueues what takes every buffer out of the caches. It must leave no dirty lines, as writing
   * them back would be charged to the operation: read other memory rather than write it. */
  assay_status (*flush)(assay_device* device, const assay_sink* sink);
} assay_flush;
ASSAY_PIN(assay_flush, flush, 8);

ASSAY_END_C
#endif
