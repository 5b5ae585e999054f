// Functions of one element.

FUNCTION real apply_none(real x) { return x; }
FUNCTION real apply_relu(real x) { return x < 0 ? 0 : x; }
FUNCTION real apply_exp(real x) { return MATH(exp)(x); }
FUNCTION real apply_silu(real x) { return x / (1 + MATH(exp)(-x)); }

// 0.5 (1 + tanh(u)) is 1 / (1 + exp(-2u)), which does not cancel where x is negative.
FUNCTION real apply_gelu(real x) {
  const real u = REAL(0.7978845608028654) * (x + REAL(0.044715) * x * x * x);
  return x / (1 + MATH(exp)(-2 * u));
}
