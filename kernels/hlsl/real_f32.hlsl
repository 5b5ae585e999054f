// Arithmetic in f32.
#define Real float
#define Quad float4

#define GELU_SCALE 1.5957691216057308f
#define GELU_CUBIC 0.044715f

#define larger max
#define smaller min

Quad exp_of(Quad x) { return exp(x); }
Real inverse_root(Real x) { return rsqrt(x); }
