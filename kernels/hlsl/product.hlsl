// What the two kernels of gemm share: where the runs of a and b lie, and
// d = ACTIVATION(ALPHA * factor * a b + BETA * c + bias).
#define op_none 0
#define op_relu 1
#define op_gelu 2
#define along_none 0
#define along_m 1
#define along_n 2

// Where the run at (side, depth) of a matrix starts, and how many elements its line has from there.
uint2 run_in(uint product, uint side, uint sides, uint depth, uint ld, bool deep) {
  uint start = deep ? (product * sides + side) * ld + depth : (product * K + depth) * ld + side;
  uint count = deep ? rest(K, depth) : rest(sides, side);
  return uint2(start, side < sides && depth < K ? count : 0);
}

void finish(uint product, uint row, uint column, Quad sum) {
  if (row < M && column < N) {
    uint count = rest(N, column);
    Quad value = sum * Real(ALPHA);
    if (FACTOR == along_m) value *= factor_at(row);
    if (FACTOR == along_n) value *= factor_get(column, count);
    value += Real(BETA) * c_get((product * M + row) * LDC + column, count);
    value += bias_get(column, count);
    if (ACTIVATION == op_relu) value = larger(value, splat(0));
    if (ACTIVATION == op_gelu) value = gelu(value);
    d_put((product * M + row) * LDD + column, count, value);
  }
}
