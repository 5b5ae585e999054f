#include "host/tune/gaussian_process.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

namespace assay::host {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr float prior_noise = 0.03F;  // As a share of the variance.
constexpr float least_noise = 1e-3F;  // It keeps the covariances positive definite in floats.
constexpr float prior_spread = 0.7F;  // Of the logarithm of each weight, and of the noise.
constexpr int steps_of_a_fit = 6;

/// A row for each.
MatrixXf matrix_of(const std::vector<GaussianProcess::Input>& inputs, Index features) {
  MatrixXf rows(std::ssize(inputs), features);
  for (Index row = 0; row < rows.rows(); ++row)
    std::ranges::copy(inputs[static_cast<size_t>(row)], rows.row(row).begin());
  return rows;
}

void append_rows(MatrixXf& to, const MatrixXf& rows) {
  to.conservativeResize(to.rows() + rows.rows(), Eigen::NoChange);
  to.bottomRows(rows.rows()) = rows;
}

auto differences(const MatrixXf& rows, Index feature, float value) {
  return (rows.col(feature).array() - value).square().min(1.0F);
}

}  // namespace

struct GaussianProcess::State {
  /// The outputs less their most likely mean, whitened.
  struct Residuals {
    float mean;
    float variance;
    VectorXf whitened;
  };

  Index features() const { return prior.size() - 1; }
  float noise() const { return std::exp(parameters(features())) + least_noise; }

  MatrixXf covariances(const MatrixXf& rows, const MatrixXf& columns) const {
    const ArrayXf weights = parameters.exp();
    MatrixXf sums = MatrixXf::Ones(rows.rows(), columns.rows());
    for (Index column = 0; column < sums.cols(); ++column) {
      for (Index feature = 0; feature < features(); ++feature) {
        sums.col(column).array() +=
            weights(feature) * differences(rows, feature, columns(column, feature));
      }
    }
    return sums.cwiseInverse();
  }

  /// Returns the inputs' covariances, with the noise.
  MatrixXf factorise() {
    MatrixXf all = covariances(inputs, inputs);
    all.diagonal().array() += noise();
    factor = all.llt().matrixL();
    return all;
  }

  MatrixXf whiten(MatrixXf columns) const {
    factor.topLeftCorner(columns.rows(), columns.rows())
        .triangularView<Eigen::Lower>()
        .solveInPlace(columns);
    return columns;
  }

  Residuals residuals_of(const std::vector<float>& outputs) const {
    MatrixXf both = MatrixXf::Ones(std::ssize(outputs), 2);
    std::ranges::copy(outputs, both.data());
    both = whiten(both);
    const float mean = both.col(0).dot(both.col(1)) / both.col(1).squaredNorm();
    const VectorXf rest = both.col(0) - mean * both.col(1);
    return {mean, rest.squaredNorm() / static_cast<float>(rest.size()) + 1e-9F, rest};
  }

  /// Of the logarithm of the posterior density, by the parameters.
  ArrayXf gradient(const std::vector<float>& outputs) {
    const MatrixXf all = factorise();
    const Residuals residuals = residuals_of(outputs);
    const MatrixXf root = whiten(MatrixXf::Identity(all.rows(), all.cols()));
    const VectorXf pull = root.transpose() * residuals.whitened / std::sqrt(residuals.variance);
    MatrixXf slopes = pull * pull.transpose();
    slopes.noalias() -= root.transpose() * root;

    ArrayXf sums = ArrayXf::Zero(prior.size());
    sums(features()) = slopes.trace();
    slopes.array() *= -all.array().square();
    for (Index column = 0; column < slopes.cols(); ++column) {
      for (Index feature = 0; feature < features(); ++feature) {
        sums(feature) +=
            (slopes.col(column).array() * differences(inputs, feature, inputs(column, feature)))
                .sum();
      }
    }
    return sums / 2 * parameters.exp() - (parameters - prior) / (prior_spread * prior_spread);
  }

  ArrayXf prior;
  ArrayXf parameters;  ///< The logarithms of the weights, and last that of the noise.
  MatrixXf inputs;
  MatrixXf factor;  ///< Cholesky's, of the inputs' covariances.
  MatrixXf candidates;
  MatrixXf whitened;  ///< A row for each candidate: its covariances with the inputs.
};

GaussianProcess::GaussianProcess(const std::vector<float>& prior_weights)
    : state_(std::make_unique<State>()) {
  ArrayXf values = ArrayXf::Constant(std::ssize(prior_weights) + 1, prior_noise);
  std::ranges::copy(prior_weights, values.data());
  state_->parameters = state_->prior = values.log();
}

GaussianProcess::GaussianProcess(GaussianProcess&& other) noexcept = default;
GaussianProcess& GaussianProcess::operator=(GaussianProcess&& other) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::fit(const std::vector<Input>& inputs, const std::vector<float>& outputs) {
  State& state = *state_;
  state.inputs = matrix_of(inputs, state.features());
  // Rprop: each parameter's step grows while its gradient keeps its sign.
  ArrayXf steps = ArrayXf::Constant(state.prior.size(), 0.3F);
  ArrayXf before = ArrayXf::Zero(state.prior.size());
  for (int step = 0; step < steps_of_a_fit; ++step) {
    const ArrayXf signs = state.gradient(outputs).sign();
    if (step > 0) steps = (signs == before).select(1.2F * steps, 0.5F * steps);
    state.parameters += signs * steps;
    before = signs;
  }
  state.factorise();
  state.candidates.resize(0, state.features());
  state.whitened.resize(0, state.inputs.rows());
}

void GaussianProcess::add_input(const Input& input) {
  State& state = *state_;
  const Index count = state.inputs.rows();
  const MatrixXf row = matrix_of({input}, state.features());
  const VectorXf link = state.whiten(state.covariances(state.inputs, row));
  const float own = std::sqrt(std::max(1 - link.squaredNorm(), 0.0F) + state.noise());
  append_rows(state.inputs, row);
  state.factor.conservativeResizeLike(MatrixXf::Zero(count + 1, count + 1));
  state.factor.row(count).head(count) = link.transpose();
  state.factor(count, count) = own;

  VectorXf column = state.covariances(state.candidates, row);
  column.noalias() -= state.whitened * link;
  state.whitened.conservativeResize(Eigen::NoChange, count + 1);
  state.whitened.col(count) = column / own;
}

void GaussianProcess::add_candidates(const std::vector<Input>& candidates) {
  if (candidates.empty()) return;
  State& state = *state_;
  const MatrixXf rows = matrix_of(candidates, state.features());
  append_rows(state.candidates, rows);
  append_rows(state.whitened, state.whiten(state.covariances(state.inputs, rows)).transpose());
}

std::vector<GaussianProcess::Prediction> GaussianProcess::predict(
    const std::vector<float>& outputs) const {
  const State& state = *state_;
  const State::Residuals residuals = state.residuals_of(outputs);
  const VectorXf shifts = state.whitened.leftCols(std::ssize(outputs)) * residuals.whitened;
  ArrayXf variances = ArrayXf::Ones(shifts.size());
  for (const auto& column : state.whitened.colwise()) variances -= column.array().square();
  std::vector<Prediction> predictions(static_cast<size_t>(shifts.size()));
  for (Index row = 0; row < shifts.size(); ++row) {
    predictions[static_cast<size_t>(row)] = {
        residuals.mean + shifts(row),
        std::sqrt(residuals.variance * std::max(variances(row), 1e-6F))};
  }
  return predictions;
}

std::vector<float> GaussianProcess::weights() const {
  const ArrayXf all = state_->parameters.exp();
  return {all.data(), all.data() + state_->features()};
}

}  // namespace assay::host
