// What every kernel may use. `Real` is the type of its arithmetic, and `Quad` is four of them.
//
// These kernels keep to what glslang, vkd3d and DXC all compile. So there are no templates, `?:`
// and `&&` take only scalars, and groupshared arrays have one dimension. No kernel relies on waves.
// This file, access/, real_f32.hlsl and product.hlsl also compile as GLSL, after dialect.glsl.
//
// A kernel declares no tensors. For each, a template from access/ is filled in with its name and
// type. An input x gets x_at(i) and x_get(i, count); an output y gets y_put(i, count, run). A run
// is up to four elements that lie side by side.
#ifndef BUFFER  // dialect.glsl has its own of these.
#define BUFFER(Element, name, index) RWStructuredBuffer<Element> name : register(u##index)

// A dimension of a grid holds only 65535 groups, so they are numbered across two. The last row of
// the grid may have more than there is work for.
#define KERNEL \
  [numthreads(BLOCK, 1, 1)] void main(uint3 group_id : SV_GroupID, uint thread : SV_GroupIndex)
#define THIS_BLOCK (group_id.y * GRID_WIDTH + group_id.x)
#endif

// How each type is held once it is loaded. 16-bit types are codes, two of which share a word.
#define f32 float
#define f32x4 float4
#define f64 double
#define f64x4 double4
#define i32 int
#define i32x4 int4
#define f16 uint
#define f16x4 uint4
#define bf16 uint
#define bf16x4 uint4

#define widen_f32(x) Real(x)
#define widen_f64(x) Real(x)
#define widen_i32(x) Real(x)
#define widen_f16(code) Real(f16tof32(code))
#define widen_bf16(code) Real(asfloat((code) << 16))

// How many of `total` are left from `at` on.
uint left(uint total, uint at) { return total - min(at, total); }

// The same for a run that starts before the end. Where all runs are whole, the compiler sees it.
uint rest(uint total, uint at) { return total % 4 == 0 ? 4 : total - at; }

Quad splat(Real x) { return Quad(x, x, x, x); }

// The first `count` of `run`, and then the others of `other`.
#define FIRST_OF(Four, count, run, other)                        \
  Four(count > 0 ? run.x : other.x, count > 1 ? run.y : other.y, \
       count > 2 ? run.z : other.z, count > 3 ? run.w : other.w)

Quad first_of(uint count, Quad run, Quad other) { return FIRST_OF(Quad, count, run, other); }

// Drops the last `places` bits, rounding to nearest and ties to even.
uint round_off(uint bits, uint places) {
  return (bits + (1u << (places - 1)) - 1 + ((bits >> places) & 1u)) >> places;
}

uint narrow_bf16(float value) {
  uint bits = asuint(value);
  return (bits & 0x7fffffffu) > 0x7f800000u ? 0x7fc0u : round_off(bits, 16);
}

// f32tof16 is free to truncate, so this rounds by hand.
uint narrow_f16(float value) {
  uint bits = asuint(value);
  uint magnitude = bits & 0x7fffffffu;
  uint exponent = magnitude >> 23;
  uint normal = min(round_off(magnitude - (112u << 23), 13), 0x7c00u);
  uint significand = (magnitude & 0x7fffffu) | 0x800000u;
  uint subnormal = round_off(significand, 126 - min(max(exponent, 101u), 112u));
  uint number = exponent > 112 ? normal : subnormal;
  return (magnitude > 0x7f800000u ? 0x7e00u : number) | ((bits >> 16) & 0x8000u);
}

#define NARROW(narrow, run) \
  uint4(narrow(float(run.x)), narrow(float(run.y)), narrow(float(run.z)), narrow(float(run.w)))

// The limit keeps exp finite: Vulkan leaves the result of an overflow open.
Quad times_sigmoid(Quad x, Quad of_this) { return x / (1 + exp_of(smaller(-of_this, splat(80)))); }

// 0.5 (1 + tanh(u)) is sigmoid(2u), which does not cancel where x is negative.
Quad gelu(Quad x) { return times_sigmoid(x, GELU_SCALE * (x + GELU_CUBIC * x * x * x)); }
