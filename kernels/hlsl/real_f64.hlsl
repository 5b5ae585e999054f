// Arithmetic in f64, for which HLSL has neither exp nor a root.
#define Real double
#define Quad double4

#define GELU_SCALE 1.5957691216057308L
#define GELU_CUBIC 0.044715L

// glslang would round the arguments of max and min to f32.
Real larger(Real x, Real y) { return x > y ? x : y; }
Quad larger(Quad x, Quad y) {
  return Quad(larger(x.x, y.x), larger(x.y, y.y), larger(x.z, y.z), larger(x.w, y.w));
}
Quad smaller(Quad x, Quad y) { return -larger(-x, -y); }

Real power_of_two(int n) { return asdouble(0u, uint(n + 1023) << 20); }

// This is 2^n exp(r), with |r| at most ln(2) / 2, where Taylor's series to r^13 is good to the last
// place.
Quad exp_of(Quad unbounded) {
  Quad x = smaller(larger(unbounded, (Quad)-708.0L), (Quad)708.0L);
  int4 n = int4(round(float4(x) * 1.442695f));
  // ln(2) in two parts, the first short enough that its product with n is exact. A compiler must
  // not add them up.
  precise Quad coarse = x - Quad(n) * 0.6931471803691238L;
  precise Quad r = coarse - Quad(n) * 1.9082149292705877e-10L;
  Quad sum = r * (1.0L / 6227020800.0L) + 1.0L / 479001600.0L;
  sum = ((sum * r + 1.0L / 39916800.0L) * r + 1.0L / 3628800.0L) * r + 1.0L / 362880.0L;
  sum = ((sum * r + 1.0L / 40320.0L) * r + 1.0L / 5040.0L) * r + 1.0L / 720.0L;
  sum = ((sum * r + 1.0L / 120.0L) * r + 1.0L / 24.0L) * r + 1.0L / 6.0L;
  sum = ((sum * r + 0.5L) * r + 1.0L) * r + 1.0L;
  return sum * Quad(power_of_two(n.x), power_of_two(n.y), power_of_two(n.z), power_of_two(n.w));
}

// f32's root, and two steps of Newton's method, each of which doubles the digits.
Real inverse_root(Real x) {
  Real scale = 1.0L;
  [unroll] for (int reach = 512; reach >= 64; reach /= 2) {  // Into the range of f32.
    int by = x < power_of_two(-reach) ? reach : (x > power_of_two(reach) ? -reach : 0);
    x *= power_of_two(by);
    scale *= power_of_two(by / 2);
  }
  Real rough = rsqrt(float(x));
  Real better = rough * (1.5L - 0.5L * x * rough * rough);
  return better * (1.5L - 0.5L * x * better * better) * scale;
}
