// y[i] = x[i] after `steps` of v = v * scale + shift, in the arithmetic of TYPE itself. A thread
// keeps CHAINS independent vectors of LANES in registers, to cover the latency of an FMA. A vector
// is one element on a GPU, or a pair of 16-bit ones; on a CPU it is a SIMD register.

typedef STORED(TYPE) Element;

#define IS_f16 1
#define IS_bf16 2
#define FORMAT JOIN(IS_, TYPE)

#if FORMAT == IS_f16 && defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef JOIN(half, LANES) Vector;
#elif FORMAT == IS_f16 && defined(__HIP__)
typedef _Float16 Vector __attribute__((ext_vector_type(2)));
#elif FORMAT == IS_f16
#define PAIRED_FMA "fma.rn.f16x2"
#elif FORMAT == IS_bf16
#define PAIRED_FMA "fma.rn.bf16x2"
#elif LANES == 1
typedef real Vector;
#elif REAL_BITS == 64
typedef JOIN(double, LANES) Vector;
#else
typedef JOIN(float, LANES) Vector;
#endif

#ifdef PAIRED_FMA
typedef u32 Vector;
FUNCTION Vector advance(Vector v, Vector scale, Vector shift) {
  asm(PAIRED_FMA " %0, %0, %1, %2;" : "+r"(v) : "r"(scale), "r"(shift));
  return v;
}
#else
FUNCTION Vector advance(Vector v, Vector scale, Vector shift) { return v * scale + shift; }
#endif

typedef union {
  Vector vector;
  Element lane[LANES];
} Lanes;

FUNCTION Vector repeated(Element element) {
  Lanes lanes;
  EACH(l, LANES) lanes.lane[l] = element;
  return lanes.vector;
}

FUNCTION Vector read_vector(GLOBAL const Element* x, u64 first, u64 n) {
  if (first + LANES <= n) return *(GLOBAL const Vector*)(x + first);
  Lanes lanes;
  for (u32 l = 0; l < LANES; ++l) lanes.lane[l] = first + l < n ? x[first + l] : (Element)0;
  return lanes.vector;
}

FUNCTION void write_vector(GLOBAL Element* y, u64 first, u64 n, Vector vector) {
  Lanes lanes;
  lanes.vector = vector;
  if (first + LANES <= n) {
    *(GLOBAL Vector*)(y + first) = vector;
  } else {
    for (u32 l = 0; l < LANES; ++l) {
      if (first + l < n) y[first + l] = lanes.lane[l];
    }
  }
}

KERNEL(THREADS)
peak(GLOBAL const Element* RESTRICT x, GLOBAL const Element* RESTRICT coefficients,
     GLOBAL Element* RESTRICT y, u64 n, u32 steps) {
  const u64 first = ((u64)BLOCK * THREADS * CHAINS + THREAD) * LANES;
  const Vector scale = repeated(coefficients[0]);
  const Vector shift = repeated(coefficients[1]);
  Vector chains[CHAINS];
  EACH(c, CHAINS) chains[c] = read_vector(x, first + c * THREADS * LANES, n);
  // A GPU issues the loop's own instructions in slots that FMAs could have had.
#pragma unroll 16
  for (u32 step = 0; step < steps; ++step) {
    EACH(c, CHAINS) chains[c] = advance(chains[c], scale, shift);
  }
  EACH(c, CHAINS) write_vector(y, first + c * THREADS * LANES, n, chains[c]);
}
