/* How much memory a device has left, so that a problem that is too large is skipped. */
#ifndef ASSAY_ABILITIES_MEMORY_H
#define ASSAY_ABILITIES_MEMORY_H

#include <assay/backend.h>

ASSAY_BEGIN_C

#define ASSAY_MEMORY "assay.memory/1"

typedef struct assay_memory {
  uint64_t size;
  /* What could be allocated on the device now. It is asked for every case, so it must be quick. */
  assay_status (*free_bytes)(assay_device* device, uint64_t* bytes, const assay_sink* sink);
} assay_memory;
ASSAY_PIN(assay_memory, free_bytes, 8);

ASSAY_END_C
#endif
