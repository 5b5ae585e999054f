// Freivalds' check, which covers all of a product for the cost of reading it: if p = a b, then
// p r = a (b r) for a random r. On integers both sides are exact.
//
// d is not p: it has been scaled, added to, activated and rounded. So each element's whole sum is
// guessed from it, the guess is confirmed by running the epilogue forwards, and the guesses are
// projected. A row that passes is right. One that does not is only a suspect, as its sums may be
// beyond guessing, so the reference has the last word.
#include "projection.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "checking/whole_products.hpp"

namespace assay::gemm {
namespace {

/// Elements that a task reads at a time.
constexpr uint64_t projection_run = 8192;

/// For each line of each matrix, its product with the `depth` weights that start at
/// `weights_of(matrix, line)`. Only lines that are stored rows may differ in those.
template <class Weights>
std::vector<double> project(const Evidence& evidence, const ScaledOperand& values,
                            const Operand& operand, uint64_t batch, const Weights& weights_of) {
  std::vector<double> sums(batch * operand.lines);
  const uint64_t group = operand.lines_are_rows ? 32 : 512;
  const uint64_t groups = ceil_div(operand.lines, group);
  evidence.parallel(batch * groups, [&](uint64_t task) {
    const uint64_t matrix = task / groups;
    const uint64_t first = task % groups * group;
    const uint64_t lines = std::min(group, operand.lines - first);
    double* sum = &sums[matrix * operand.lines + first];
    std::vector<double> run(operand.lines_are_rows ? std::min(projection_run, operand.depth)
                                                   : lines);
    if (operand.lines_are_rows) {
      for (uint64_t line = 0; line < lines; ++line) {
        const double* weight = weights_of(matrix, first + line);
        for (uint64_t step = 0; step < operand.depth; step += run.size()) {
          const uint64_t count = std::min(run.size(), operand.depth - step);
          values.read_run(operand.index(matrix, first + line, step), {run.data(), count});
          sum[line] += dot(run.data(), weight + step, count);
        }
      }
    } else {
      const double* weight = weights_of(matrix, first);
      for (uint64_t step = 0; step < operand.depth; ++step) {
        values.read_run(operand.index(matrix, first, step), run);
        for (uint64_t line = 0; line < lines; ++line) sum[line] += run[line] * weight[step];
      }
    }
  });
  return sums;
}

class Projection {
 public:
  Projection(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
             const Epilogue& epilogue)
      : evidence_(evidence),
        gemm_(gemm),
        epilogue_(epilogue),
        weights_(projection_weights(evidence.seed(), gemm.n)) {
    // Read as lines along n, b has one line for each step along k.
    const Operand b_across{gemm.b.tensor, gemm.k, gemm.n, !gemm.b.lines_are_rows};
    const std::vector<double> of_b = project(evidence, operands.b, b_across, gemm.matrices_in_b(),
                                             [&](uint64_t, uint64_t) { return weights_.data(); });
    expected_ =
        project(evidence, operands.a, gemm.a, gemm.batch, [&](uint64_t matrix, uint64_t row) {
          return &of_b[operands.matrix_of_b(matrix, row) * gemm.k];
        });
  }

  /// Rows are counted through the batch.
  void find(Suspects& suspects) const {
    const uint64_t rows = gemm_.batch * gemm_.m;
    const uint64_t height = std::max<uint64_t>(projection_run / gemm_.n, 1);
    evidence_.parallel(ceil_div(rows, height), [&](uint64_t task) {
      const uint64_t first = task * height;
      const std::vector<double> sums = project_rows(first, std::min(height, rows - first));
      for (uint64_t i = 0; i < sums.size(); ++i) {
        if (sums[i] != (gemm_.alpha == 0 ? 0 : expected_[first + i])) suspects.add(first + i);
      }
    });
  }

 private:
  /// NaN for a row with a guess that is not confirmed. Several rows must fit one run together.
  std::vector<double> project_rows(uint64_t first_row, uint64_t rows) const {
    const Tally judge(evidence_.tensor(gemm_.d));
    std::vector<double> sums(rows);
    for (uint64_t column = 0; column < gemm_.n; column += projection_run) {
      const uint64_t width = std::min(projection_run, gemm_.n - column);
      std::vector<double> found(rows * width);
      evidence_.output(gemm_.d, first_row * gemm_.n + column, found);
      const auto c = read_if_used(gemm_.c, first_row * gemm_.n + column, found.size());
      const auto bias = read_if_used(gemm_.bias, column, width);
      auto factor =
          read_if_used(gemm_.factor_by_row() ? std::nullopt : gemm_.factor, column, width);
      for (uint64_t i = 0; i < rows; ++i) {
        Extras extras;
        if (gemm_.factor_by_row()) {
          extras.factor = read_if_used(gemm_.factor, (first_row + i) % gemm_.m, 1).front();
        }
        double* row = &found[i * width];
        for (uint64_t j = 0; j < width; ++j) {
          if (!factor.empty()) extras.factor = factor[j];
          if (!c.empty()) extras.c = c[i * width + j];
          if (!bias.empty()) extras.bias = bias[j];
          row[j] = confirmed_sum(judge, row[j], extras);
        }
        sums[i] += dot(row, &weights_[column], width);
      }
    }
    return sums;
  }

  double confirmed_sum(const Tally& judge, double found, const Extras& extras) const {
    const double sum = epilogue_.guess_sum(found, extras);
    return judge.accepts(found, epilogue_.expect(sum, std::abs(sum), extras)) ? sum : NAN;
  }

  std::vector<double> read_if_used(std::optional<size_t> tensor, uint64_t first,
                                   uint64_t count) const {
    std::vector<double> values(tensor ? count : 0);
    if (tensor) evidence_.input(*tensor, first, values);
    return values;
  }

  const Evidence& evidence_;
  const Gemm& gemm_;
  const Epilogue& epilogue_;
  std::vector<double> weights_;   // r
  std::vector<double> expected_;  // a (b r)
};

}  // namespace

void find_suspect_rows(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                       const Epilogue& epilogue, Suspects& suspects) {
  Projection(evidence, gemm, operands, epilogue).find(suspects);
}

}  // namespace assay::gemm
