// The dialect of the portable kernels: C, with these names for what CUDA, HIP and OpenCL C 1.2
// spell differently. It needs no other header. Grids and blocks have one dimension, and threads
// meet only at BARRIER, so nothing depends on the size of a warp.
//
// REAL_BITS is 32 or 64: the width of `real`, in which all arithmetic is done.

#ifdef __OPENCL_VERSION__

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global    // A pointer into device memory.
#define SHARED __local     // A variable that a block shares. Only a KERNEL may declare one.
#define IN_SHARED __local  // A pointer to such a variable.
#define RESTRICT restrict
#define THREAD ((u32)get_local_id(0))
#define BLOCK ((u32)get_group_id(0))
#define BLOCKS ((u32)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add  // These three work on a u32, and return what it held.
#define ATOMIC_MAX atomic_max
#define ATOMIC_OR atomic_or
#define FLOAT_FUNCTION(name) name
#define FLOAT_OF_BITS as_float
#define BITS_OF_FLOAT as_uint
typedef ulong u64;
#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#else

// RESIDENT_BLOCKS makes NVIDIA's compiler leave registers for that many blocks on a multiprocessor.
#if defined(RESIDENT_BLOCKS) && !defined(__HIP__)
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads, RESIDENT_BLOCKS)
#else
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#endif
#define FUNCTION __device__ inline __attribute__((always_inline))
#define GLOBAL
#define SHARED __shared__
#define IN_SHARED
#define RESTRICT __restrict__
#define THREAD ((u32)threadIdx.x)
#define BLOCK ((u32)blockIdx.x)
#define BLOCKS ((u32)gridDim.x)
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_MAX atomicMax
#define ATOMIC_OR atomicOr
#define FLOAT_FUNCTION(name) name##f
#define FLOAT_OF_BITS __uint_as_float
#define BITS_OF_FLOAT __float_as_uint
typedef unsigned long long u64;

#endif

typedef unsigned int u32;
typedef unsigned short u16;

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define JOIN_TOKENS(left, right) left##right
#define JOIN(left, right) JOIN_TOKENS(left, right)
// A loop that is unrolled, so that the arrays which it indexes can live in registers.
#define EACH(index, count) _Pragma("unroll") for (u32 index = 0; index < (count); ++index)

#if REAL_BITS == 64
typedef double real;
#define REAL(literal) literal
#define MATH(name) name
#else
typedef float real;
#define REAL(literal) literal##f
#define MATH(name) FLOAT_FUNCTION(name)
#endif

#define MINUS_INFINITY ((real)FLOAT_OF_BITS(0xff800000u))

FUNCTION u32 smaller(u32 left, u32 right) { return left < right ? left : right; }
FUNCTION real larger(real left, real right) { return left > right ? left : right; }

// Tensors hold f32, f64, f16 or bf16. The last two are storage only, so any device can run them.
// NARROW rounds to nearest, ties to even.
#define WIDEN(type, stored) JOIN(widen_, type)(stored)
#define NARROW(type, value) JOIN(narrow_, type)(value)
#define STORED(type) JOIN(stored_, type)

typedef float stored_f32;
FUNCTION real widen_f32(stored_f32 stored) { return stored; }
FUNCTION stored_f32 narrow_f32(real value) { return (float)value; }

#if REAL_BITS == 64
typedef double stored_f64;
FUNCTION real widen_f64(stored_f64 stored) { return stored; }
FUNCTION stored_f64 narrow_f64(real value) { return value; }
#endif

typedef u16 stored_bf16;
FUNCTION real widen_bf16(stored_bf16 stored) { return FLOAT_OF_BITS((u32)stored << 16); }
FUNCTION stored_bf16 narrow_bf16(real value) {
  const u32 bits = BITS_OF_FLOAT((float)value);
  return value == value ? (u16)((bits + 0x7fffu + (bits >> 16 & 1u)) >> 16) : (u16)0x7fc0u;
}

typedef u16 stored_f16;
#if defined(__OPENCL_VERSION__)
FUNCTION real widen_f16(stored_f16 stored) { return vload_half(0, (const half*)&stored); }
FUNCTION stored_f16 narrow_f16(real value) {
  stored_f16 stored;
  vstore_half_rte((float)value, 0, (half*)&stored);
  return stored;
}
#elif defined(__HIP__)
FUNCTION real widen_f16(stored_f16 stored) { return (float)__builtin_bit_cast(_Float16, stored); }
FUNCTION stored_f16 narrow_f16(real value) {
  return __builtin_bit_cast(stored_f16, (_Float16)(float)value);
}
#else
FUNCTION real widen_f16(stored_f16 stored) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(stored));
  return value;
}
FUNCTION stored_f16 narrow_f16(real value) {
  stored_f16 stored;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(stored) : "f"((float)value));
  return stored;
}
#endif

// Neighbouring elements that move as one vector. Their address must be a multiple of their size.
#define PACK_OF(element, lanes)               \
  struct ALIGNED((lanes) * sizeof(element)) { \
    element lane[lanes];                      \
  }
