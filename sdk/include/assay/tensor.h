/* Tensors: what workloads ask for, the host allocates, and solutions work on. */
#ifndef ASSAY_TENSOR_H
#define ASSAY_TENSOR_H

#include <assay/base.h>

ASSAY_BEGIN_C

/* A backend's own handle to memory. It need not be an address. */
typedef struct assay_buffer assay_buffer;

/* DLPack's DLDataType in one word: its type code, the bits of a lane, and the lanes. */
typedef uint32_t assay_dtype;
#define ASSAY_DTYPE(code, bits) ((code) | (bits) << 8u | 1u << 16u)
#define ASSAY_I32 ASSAY_DTYPE(0u, 32u)
#define ASSAY_I64 ASSAY_DTYPE(0u, 64u)
#define ASSAY_U8 ASSAY_DTYPE(1u, 8u)
#define ASSAY_U32 ASSAY_DTYPE(1u, 32u)
#define ASSAY_U64 ASSAY_DTYPE(1u, 64u)
#define ASSAY_F16 ASSAY_DTYPE(2u, 16u)
#define ASSAY_F32 ASSAY_DTYPE(2u, 32u)
#define ASSAY_F64 ASSAY_DTYPE(2u, 64u)
#define ASSAY_BF16 ASSAY_DTYPE(4u, 16u)
#define ASSAY_I8 ASSAY_DTYPE(0u, 8u)
#define ASSAY_F8E4M3 ASSAY_DTYPE(10u, 8u)
#define ASSAY_F8E5M2 ASSAY_DTYPE(12u, 8u)
#define ASSAY_F8E8M0 ASSAY_DTYPE(14u, 8u)

/* A workload asks for these, and makes and reads one value to a byte, in its low bits. The tensor's
 * last size and its other strides must be even. */
#define ASSAY_I4 ASSAY_DTYPE(0u, 4u)
#define ASSAY_F4E2M1 ASSAY_DTYPE(17u, 4u)
/* The host packs them, and a solution gets these instead. An element is a byte of two lanes, the
 * first in its low bits, so the last size and the other strides are halved. */
#define ASSAY_I4X2 (ASSAY_I4 + (1u << 16u))
#define ASSAY_F4E2M1X2 (ASSAY_F4E2M1 + (1u << 16u))

/* A problem's `arithmetic`, and never a tensor's type: products of f32's first 11 digits. */
#define ASSAY_TF32 ASSAY_DTYPE(2u, 19u)

#define ASSAY_ROLE_IN 0
#define ASSAY_ROLE_OUT 1
#define ASSAY_ROLE_IN_OUT 2 /* The host restores it before each operation, untimed. */
/* Memory for the operation to work in, too large to pass through the host, which minds only its
 * guard bands. It holds anything at first, and a check may read parts of it. */
#define ASSAY_ROLE_SCRATCH 3

#define ASSAY_PLACE_DEVICE 0
#define ASSAY_PLACE_PAGEABLE 1 /* Ordinary host memory. */
#define ASSAY_PLACE_PINNED 2   /* Host memory that the device reaches directly. */
#define ASSAY_PLACE_PEER 3     /* The memory of another device of the same backend. */

#define ASSAY_MAX_RANK 8

/* Row-major, as it is stored: the last stride is 1, and no stride is less than the extent of the
 * dimension after it. Larger strides leave padding, which an operation must not write. */
typedef struct assay_tensor {
  uint64_t size;
  const char* name;
  assay_dtype dtype;
  uint32_t role;
  uint32_t place;
  uint32_t peer; /* That device's index, for ASSAY_PLACE_PEER. */
  uint64_t rank;
  uint64_t sizes[ASSAY_MAX_RANK];
  uint64_t strides[ASSAY_MAX_RANK]; /* In elements. */
  /* The host sets these two when it allocates. The offset is a multiple of the device's
   * `alignment`; guard bands lie on both sides. */
  assay_buffer* buffer;
  uint64_t offset_bytes;
} assay_tensor;
ASSAY_PIN(assay_tensor, offset_bytes, 176);

ASSAY_END_C
#endif
