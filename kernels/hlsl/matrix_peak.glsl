// y[i] = x[i] + STEPS times a b on cooperative matrices, where x[i] is 16 x 16 and the product is
// 32 deep. Each of a workgroup's four subgroups takes CHAINS of the N matrices. It keeps a, b and
// the sums in registers, to cover the latency of an instruction, so its loop touches no memory.
#define DOWN (16 / UNIT_M)
#define ACROSS (16 / UNIT_N)
#define PARTS (32 / UNIT_K)

BUFFER(float, x, 0);
BUFFER(uint, a, 1);
BUFFER(uint, b, 2);
BUFFER(float, y, 3);

uint start_of(uint chain, uint i, uint j) { return (chain * 16 + i * UNIT_M) * 16 + j * UNIT_N; }

void main() {
  uint first = (4 * THIS_BLOCK + gl_SubgroupID) * CHAINS;
  if (first >= N) return;
  Left left[DOWN][PARTS];
  Right right[PARTS][ACROSS];
  EACH(p, PARTS) {
    EACH(i, DOWN) coopMatLoad(left[i][p], a, (i * UNIT_M * 32 + p * UNIT_K) / 2, 16, BY_ROWS);
    EACH(j, ACROSS) coopMatLoad(right[p][j], b, (p * UNIT_K * 16 + j * UNIT_N) / 2, 8, BY_ROWS);
  }
  Sum sums[CHAINS][DOWN][ACROSS];
  EACH(c, CHAINS) EACH(i, DOWN) EACH(j, ACROSS) {
    coopMatLoad(sums[c][i][j], x, start_of(min(first + c, N - 1), i, j), 16, BY_ROWS);
  }
  [[dont_unroll]] for (uint turn = 0; turn < STEPS; turn++) {
    EACH(p, PARTS) EACH(c, CHAINS) EACH(i, DOWN) EACH(j, ACROSS) {
      sums[c][i][j] = coopMatMulAdd(left[i][p], right[p][j], sums[c][i][j]);
    }
  }
  EACH(c, CHAINS) EACH(i, DOWN) EACH(j, ACROSS) {
    if (first + c < N) coopMatStore(sums[c][i][j], y, start_of(first + c, i, j), 16, BY_ROWS);
  }
}
