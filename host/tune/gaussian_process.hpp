// Gaussian process regression, which keeps its predictions for a set of candidates up to date.
#pragma once

#include <memory>
#include <vector>

namespace assay::host {

/// The covariance of two inputs is 1 / (1 + r), where r is the weighted sum of their features'
/// squared differences, each capped at 1. Adding an input costs inputs x candidates, so only `fit`
/// is costly.
class GaussianProcess {
 public:
  using Input = std::vector<float>;

  struct Prediction {
    float mean;
    float deviation;
  };

  explicit GaussianProcess(const std::vector<float>& prior_weights);
  GaussianProcess(GaussianProcess&& other) noexcept;
  GaussianProcess& operator=(GaussianProcess&& other) noexcept;
  ~GaussianProcess();

  /// Starts again with these inputs and no candidates, and moves the weights and the noise some
  /// steps towards their most probable values.
  void fit(const std::vector<Input>& inputs, const std::vector<float>& outputs);
  void add_input(const Input& input);
  void add_candidates(const std::vector<Input>& candidates);

  /// For each candidate. `outputs` are those of the first inputs. The others are taken to come out
  /// as predicted, so they only lower the deviation near them.
  std::vector<Prediction> predict(const std::vector<float>& outputs) const;
  /// For each feature.
  std::vector<float> weights() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay::host
