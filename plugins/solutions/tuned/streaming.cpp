// vector_add, bandwidth, elementwise and reduction: one pass over flat tensors, a run a thread.
#include <numeric>
#include <optional>

#include <assay/solution.hpp>

#include "kernels/cpu/fold.hpp"
#include "kernels/cpu/map.hpp"
#include "knobs.hpp"
#include "runs.hpp"

namespace assay::tuned {
namespace {

using cpu::FoldOp;
using cpu::MapOp;

/// vector_add alone has no such parameter.
std::string op_of(const Job& job) { return job.params()["op"].otherwise("add").text(); }

std::optional<FoldOp> fold_named(const std::string& name) {
  if (name == "sum") return FoldOp::sum;
  if (name == "dot") return FoldOp::dot;
  if (name == "max") return FoldOp::max;
  return std::nullopt;
}

MapOp map_named(const std::string& name) {
  for (const auto& [known, op] : {std::pair{"copy", MapOp::copy},
                                  {"scale", MapOp::scale},
                                  {"add", MapOp::add},
                                  {"triad", MapOp::triad},
                                  {"relu", MapOp::relu},
                                  {"gelu", MapOp::gelu},
                                  {"silu", MapOp::silu},
                                  {"exp", MapOp::exp}}) {
    if (name == known) return op;
  }
  throw Unsupported("tuned has no kernel for the op " + name);
}

/// The values of the knob `stores`. Streaming pays once the tensors cannot stay in the cache.
Value store_choices(const Job& job) {
  const bool fits = tensor_bytes(job) <= job.facts()["cache_bytes"].otherwise(32 << 20).count();
  return choices(fits ? "cached" : "streaming", {"cached", "streaming"});
}

bool chose_streaming(const Value& knobs) {
  if (knobs["stores"] == Value("streaming")) return true;
  if (knobs["stores"] == Value("cached")) return false;
  throw Invalid("the knob stores must be cached or streaming");
}

/// One class for both kinds of kernel, as bandwidth has ops of each.
class OnePass : public Operation {
 public:
  static Value accept(const Job& job) {
    Value knobs = Value::Map{{"isa", isa_choices()}};
    if (!fold_named(op_of(job))) knobs.set("stores", store_choices(job));
    return knobs;
  }

  OnePass(const Job& job, const Value& knobs)
      : dtype_(job.tensors().front().dtype),
        runs_(job, element_count(job.tensors().front())),
        tensors_{job.address(job.tensors().front().name), job.address("b"),
                 job.address(job.tensors().back().name)} {
    if (const auto op = fold_named(op_of(job))) {
      fold_ = cpu::fold_kernel(chosen_isa(knobs), dtype_, *op);
      takes_largest_ = op == FoldOp::max;
      parts_.resize(runs_.count());
    } else {
      map_ = cpu::map_kernel(chosen_isa(knobs), dtype_, map_named(op_of(job)));
      streaming_ = chose_streaming(knobs);
    }
    details.set("threads_used", runs_.count());
  }

  void enqueue() override {
    if (fold_ != nullptr) return fold();
    runs_.each([this](uint32_t /*thread*/, uint64_t first, uint64_t count) {
      map_(tensors_, first, count, streaming_);
    });
  }

 private:
  void fold() {
    runs_.each([this](uint32_t thread, uint64_t first, uint64_t count) {
      parts_[thread] = fold_(tensors_.a, tensors_.b, first, count);
    });
    const double total = takes_largest_ ? *std::max_element(parts_.begin(), parts_.end())
                                        : std::accumulate(parts_.begin(), parts_.end(), 0.0);
    encode(dtype_, {&total, 1}, tensors_.out);
  }

  assay_dtype dtype_;
  Runs runs_;
  cpu::MapTensors tensors_;

  cpu::MapKernel map_ = nullptr;
  bool streaming_ = false;

  cpu::FoldKernel fold_ = nullptr;
  bool takes_largest_ = false;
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
