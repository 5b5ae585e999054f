/* The handles of the API beneath a backend, for solutions that call a vendor's library. */
#ifndef ASSAY_ABILITIES_NATIVE_H
#define ASSAY_ABILITIES_NATIVE_H

#include <assay/backend.h>

ASSAY_BEGIN_C

#define ASSAY_NATIVE "assay.native/1"

/* The backend keeps what these return. */
typedef struct assay_native {
  uint64_t size;
  /* The buffer as its API knows it: an address on cpu, cuda and hip; a cl_mem on opencl. */
  void* (*buffer)(assay_device* device, assay_buffer* buffer);
  /* "queue" is the stream or command queue; other names are the backend's own. NULL if unknown. */
  void* (*handle)(assay_device* device, const char* name);
} assay_native;
ASSAY_PIN(assay_native, handle, 16);

ASSAY_END_C
#endif
