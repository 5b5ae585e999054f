// Arithmetic in f64.
alias Real = f64;

// Vulkan's exp stops at 32 bits. This is 2^n exp(r), with |r| at most ln(2) / 2, where Taylor's
// series to r^13 is good to the last place.
fn exp_of(unbounded: Quad) -> Quad {
  let x = clamp(unbounded, Quad(-708), Quad(708));
  let n = vec4i(round(vec4f(x) * 1.442695));
  // ln(2) in two parts, the first short enough that its product with n is exact.
  let r = fma(Quad(n), Quad(-1.9082149292705877e-10), fma(Quad(n), Quad(-0.6931471803691238), x));
  var sum = r * (1.0 / 6227020800) + 1.0 / 479001600;
  sum = ((sum * r + 1.0 / 39916800) * r + 1.0 / 3628800) * r + 1.0 / 362880;
  sum = ((sum * r + 1.0 / 40320) * r + 1.0 / 5040) * r + 1.0 / 720;
  sum = ((sum * r + 1.0 / 120) * r + 1.0 / 24) * r + 1.0 / 6;
  sum = ((sum * r + 0.5) * r + 1) * r + 1;
  return ldexp(sum, n);
}

// Vulkan promises only f32's precision, and each step of Newton's method doubles the digits.
fn inverse_root(x: Real) -> Real {
  let rough = inverseSqrt(x);
  let better = rough * (1.5 - 0.5 * x * rough * rough);
  return better * (1.5 - 0.5 * x * better * better);
}
