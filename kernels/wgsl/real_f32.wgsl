// Arithmetic in f32.
alias Real = f32;

fn exp_of(x: Quad) -> Quad { return exp(x); }
fn inverse_root(x: Real) -> Real { return inverseSqrt(x); }
