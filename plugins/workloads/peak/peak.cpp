// The rate of multiply-adds in a type, on a device's vector units or on its matrix units.
#include <assay/shaping.hpp>

#include "chains.hpp"

namespace assay::peak {
namespace {

std::unique_ptr<Problem> chains_for(const PeakParams& peak) {
  if (is_narrow(peak.dtype)) return narrow_chains(peak);
  return peak.on_matrix_units ? matrix_chains(peak) : vector_chains(peak);
}

class Peak : public Problem {
 public:
  explicit Peak(const Value& params)
      : chains_(chains_for(PeakParams(params, PeakParams::narrow_too))) {
    Problem::operator=(*chains_);
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    chains_->fill(pattern, seed, into);
  }
  Checked check(const Evidence& evidence) const override { return chains_->check(evidence); }

 private:
  std::unique_ptr<Problem> chains_;
};

}  // namespace
}  // namespace assay::peak

ASSAY_PLUGIN(plugin) {
  assay::add_workload<assay::peak::Peak>(plugin, {.name = "peak",
                                                  .help = "the rate of multiply-adds in a type",
                                                  .params = assay::PeakParams::fields(),
                                                  .shape = assay::vector_shape});
}
