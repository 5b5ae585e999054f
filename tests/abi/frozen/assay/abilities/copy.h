/* Copies on the device's queue, between buffers in any two places. */
#ifndef ASSAY_ABILITIES_COPY_H
#define ASSAY_ABILITIES_COPY_H

#include <assay/backend.h>

ASSAY_BEGIN_C

#define ASSAY_COPY "assay.copy/1"

typedef struct assay_copy {
  uint64_t size;
  /* Enqueues it. A pair of places that the device cannot join is ASSAY_UNSUPPORTED. */
  assay_status (*copy)(assay_device* device, assay_buffer* to, uint64_t to_offset_bytes,
                       assay_buffer* from, uint64_t from_offset_bytes, uint64_t bytes,
                       const assay_sink* sink);
} assay_copy;
ASSAY_PIN(assay_copy, copy, 8);

ASSAY_END_C
#endif
