// A setting of the knobs as the numbers that a model of its speed is fitted to.
#pragma once

#include <cstddef>
#include <vector>

#include "host/plan/knobs.hpp"

namespace assay::host {

/// Two settings are unlike in a feature if it differs by 1 or more. A knob has up to three: which
/// value it has, how large that is, and whether it is a power of two. Each pair of sizes has one
/// for its product, as a tile's area or a block's threads often matter more than either factor.
class Features {
 public:
  /// Numbers must be in ascending order.
  explicit Features(const KnobSpace& space);

  std::vector<float> of(const Point& point) const;
  /// How much each feature is expected to matter, before anything is measured.
  std::vector<float> prior_weights() const;
  /// For each knob, the sum of the weights of the features that rest on it.
  std::vector<float> by_knob(const std::vector<float>& weights) const;
  /// How many of its knobs have a value that is not a power of two, of those that offer both kinds.
  size_t irregular_values(const Point& point) const;

 private:
  /// What one knob adds to a feature, for each of its values.
  struct Term {
    size_t knob;
    std::vector<float> values;
  };
  struct Feature {
    float prior_weight;
    std::vector<Term> terms;
  };

  void add_knob(size_t index, const Knob& knob);
  void add_products(const KnobSpace& space);

  size_t knobs_;
  std::vector<Feature> features_;
  std::vector<Term> irregular_;
};

}  // namespace assay::host
