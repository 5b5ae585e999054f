// vector_add, bandwidth, elementwise and reduction: one pass over flat tensors, a range a thread.
#include <numeric>

#include <assay/solution.hpp>

#include "kernels/cpu/fold.hpp"
#include "kernels/cpu/map.hpp"
#include "knobs.hpp"
#include "stores.hpp"
#include "thread_ranges.hpp"

namespace assay::tuned {
namespace {

/// One class for both kinds of kernel, as bandwidth has ops of each.
class OnePass : public Operation {
 public:
  static Value accept(const Job& job) {
    Value knobs = Value::Map{{"isa", isa_choices()}};
    if (!VectorParams(job.params()).reduces()) knobs.set("stores", store_choices(job));
    return knobs;
  }

  OnePass(const Job& job, const Value& knobs)
      : vector_(job.params()),
        ranges_(job, vector_.n),
        tensors_{job.address(job.tensors().front().name), job.address("b"),
                 job.address(job.tensors().back().name)} {
    if (vector_.reduces()) {
      fold_ = cpu::fold_kernel(chosen_isa(knobs), vector_.dtype, vector_.op);
      parts_.resize(ranges_.count());
    } else {
      map_ = cpu::map_kernel(chosen_isa(knobs), vector_.dtype, vector_.op);
      streaming_ = chose_streaming(knobs);
    }
    details.set("threads_used", ranges_.count());
  }

  void enqueue() override {
    if (fold_ != nullptr) return fold();
    ranges_.each([this](uint32_t /*thread*/, uint64_t first, uint64_t count) {
      map_(tensors_, first, count, streaming_);
    });
  }

 private:
  void fold() {
    ranges_.each([this](uint32_t thread, uint64_t first, uint64_t count) {
      parts_[thread] = fold_(tensors_.a, tensors_.b, first, count);
    });
    const double total = vector_.op == VectorOp::max
                             ? *std::max_element(parts_.begin(), parts_.end())
                             : std::accumulate(parts_.begin(), parts_.end(), 0.0);
    encode(vector_.dtype, {&total, 1}, tensors_.out);
  }

  VectorParams vector_;
  ThreadRanges ranges_;
  cpu::MapTensors tensors_;

  cpu::MapKernel map_ = nullptr;
  bool streaming_ = false;

  cpu::FoldKernel fold_ = nullptr;
  std::vector<double> parts_;
};

}  // namespace

void add_streaming(Plugin& plugin) {
  for (const char* workload : {"vector_add", "bandwidth", "elementwise", "reduction"}) {
    add_solution<OnePass>(plugin, {.name = "tuned",
                                   .help = "SIMD on every thread, in one pass",
                                   .workload = workload,
                                   .backend = "cpu"});
  }
}

}  // namespace assay::tuned
