fn exp_of(x: Quad) -> Quad { return exp(x); }
