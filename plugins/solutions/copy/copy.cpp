// transfer, on every backend that can copy between its buffers.
#include <assay/abilities/copy.h>
#include <assay/solution.hpp>

namespace assay {
namespace {

class Copy : public Operation {
 public:
  static Value accept(const Job& job) {
    job.ability<assay_copy>(ASSAY_COPY);
    return {};
  }

  Copy(const Job& job, const Value& /*knobs*/)
      : table_(job.ability<assay_copy>(ASSAY_COPY)),
        device_(job.device()),
        from_(job.tensor("from")),
        to_(job.tensor("to")) {
    // A driver stages pageable memory through buffers of its own, and waits for them.
    if (from_.place == ASSAY_PLACE_PAGEABLE || to_.place == ASSAY_PLACE_PAGEABLE) {
      flags = ASSAY_OPERATION_SYNCHRONISES;
    }
  }

  void enqueue() override {
    reply_.check(table_.copy(device_, to_.buffer, to_.offset_bytes, from_.buffer,
                             from_.offset_bytes, dense_bytes(from_), reply_.sink()));
  }

 private:
  assay_copy table_;
  assay_device* device_;
  Tensor from_;
  Tensor to_;
  Reply reply_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  assay::add_solution<assay::Copy>(
      plugin, {.name = "portable", .help = "The backend's own copy", .workload = "transfer"});
}
