#include "host/abi/packing.hpp"

#include <algorithm>
#include <span>

#include <assay/error.hpp>
#include <assay/value.hpp>

namespace assay::host {
namespace {

bool needs_packing(const Tensor& tensor) { return packed_type(tensor.dtype) != tensor.dtype; }

/// The host's evidence as the workload reads it: its indices count values.
class UnpackedEvidence {
 public:
  UnpackedEvidence(const assay_evidence& pairs, std::span<const Tensor> tensors)
      : pairs_(pairs), table_(pairs), tensors_(tensors), changed_(tensors.size()) {
    for (size_t tensor = 0; tensor < tensors.size(); ++tensor) {
      const uint64_t* indices = nullptr;
      const uint64_t count = pairs.changed(pairs.context, tensor, &indices);
      const uint64_t lanes = needs_packing(tensors[tensor]) ? 2 : 1;
      for (uint64_t at = 0; at < count * lanes; ++at)
        changed_[tensor].push_back(indices[at / lanes] * lanes + at % lanes);
    }
    table_.context = this;
    table_.read_input = read<&assay_evidence::read_input>;
    table_.read_output = read<&assay_evidence::read_output>;
    table_.changed = [](void* context, uint64_t tensor, const uint64_t** indices) -> uint64_t {
      if (tensor >= of(context).changed_.size()) return 0;
      *indices = of(context).changed_[tensor].data();
      return of(context).changed_[tensor].size();
    };
    table_.parallel = [](void* context, uint64_t count, void (*task)(void*, uint64_t), void* with) {
      of(context).pairs_.parallel(of(context).pairs_.context, count, task, with);
    };
  }

  const assay_evidence* get() const { return &table_; }

 private:
  static const UnpackedEvidence& of(void* self) { return *static_cast<UnpackedEvidence*>(self); }

  template <auto Reader>
  static assay_status read(void* context, const assay_elements* into, const assay_sink* sink) {
    const UnpackedEvidence& self = of(context);
    const auto reader = self.pairs_.*Reader;
    if (into->tensor >= self.tensors_.size() || !needs_packing(self.tensors_[into->tensor]))
      return reader(self.pairs_.context, into, sink);
    return guarded(sink, [&] {
      const uint64_t skipped = into->first % 2;
      std::vector<uint8_t> pairs(ceil_div(skipped + into->count, 2));
      const assay_elements run{sizeof run, into->tensor, into->first / 2, pairs.size(),
                               pairs.data()};
      call(reader, self.pairs_.context, &run);
      auto* value = static_cast<uint8_t*>(into->data);
      const uint8_t* const end = value + into->count;
      const uint8_t* pair = pairs.data();
      if (skipped == 1 && value != end) *value++ = *pair++ >> 4U;
      for (; end - value >= 2; value += 2, ++pair) {
        value[0] = *pair & 0xfU;
        value[1] = *pair >> 4U;
      }
      if (value != end) *value = *pair & 0xfU;
    });
  }

  const assay_evidence& pairs_;
  assay_evidence table_;
  std::span<const Tensor> tensors_;
  std::vector<std::vector<uint64_t>> changed_;
};

/// The workload's own problem and tensors, and the functions that stand in for that problem's.
struct PackedProblem {
  assay_problem problem;
  std::vector<Tensor> tensors;

  static const PackedProblem& of(void* state) { return *static_cast<PackedProblem*>(state); }

  static assay_status fill(void* state, uint64_t pattern, uint64_t seed, const assay_elements* into,
                           const assay_sink* sink) {
    const assay_problem& inner = of(state).problem;
    if (!needs_packing(of(state).tensors[into->tensor]))
      return inner.fill(inner.state, pattern, seed, into, sink);
    return guarded(sink, [&] {
      constexpr uint64_t piece = 16384;
      std::vector<uint8_t> values(2 * std::min(piece, into->count));
      for (uint64_t done = 0; done < into->count; done += piece) {
        const uint64_t count = std::min(piece, into->count - done);
        const assay_elements run{sizeof run, into->tensor, 2 * (into->first + done), 2 * count,
                                 values.data()};
        call(inner.fill, inner.state, pattern, seed, &run);
        const uint8_t* from = values.data();
        uint8_t* pairs = static_cast<uint8_t*>(into->data) + done;
        for (uint64_t at = 0; at < count; ++at)
          pairs[at] = static_cast<uint8_t>((from[2 * at] & 0xfU) | from[2 * at + 1] << 4U);
      }
    });
  }

  static assay_status check(void* state, const assay_evidence* evidence, const assay_sink* sink) {
    const PackedProblem& self = of(state);
    return guarded(sink, [&] {
      const UnpackedEvidence values(*evidence, self.tensors);
      Reply reply;
      try {
        reply.check(self.problem.check(self.problem.state, values.get(), reply.sink()));
        give(sink, reply.take());
      } catch (const Wrong&) {
        give(sink, self.place_of_pair(reply.take()));
        throw;
      }
    });
  }

  Value place_of_pair(const Value& place) const {
    if (place.type() != ASSAY_VALUE_MAP || !place["tensor"].is_integer() ||
        !place["index"].is_integer() || !needs_packing(tensors.at(place["tensor"].count()))) {
      return place;
    }
    return Value::Map{{"tensor", place["tensor"]}, {"index", place["index"].count() / 2}};
  }

  /// Passes a call on, with the workload's own state.
  template <auto Function, class... Arguments>
  static auto forward(void* state, Arguments... arguments) {
    return (of(state).problem.*Function)(of(state).problem.state, arguments...);
  }
};

}  // namespace

std::shared_ptr<void> pack_tensors(assay_problem& problem, std::vector<Tensor>& tensors) {
  if (std::ranges::none_of(tensors, needs_packing)) return nullptr;
  auto inner = std::make_shared<PackedProblem>(PackedProblem{problem, tensors});
  for (Tensor& tensor : tensors) tensor = packed_tensor(tensor);
  problem.state = inner.get();
  problem.tensors = nullptr;
  problem.destroy = nullptr;
  if (problem.fill != nullptr) problem.fill = PackedProblem::fill;
  if (problem.check != nullptr) problem.check = PackedProblem::check;
  if (problem.metrics != nullptr)
    problem.metrics = PackedProblem::forward<&assay_problem::metrics, double, const assay_sink*>;
  if (problem.may_mix != nullptr)
    problem.may_mix = PackedProblem::forward<&assay_problem::may_mix, uint64_t>;
  if (problem.derived != nullptr)
    problem.derived = PackedProblem::forward<&assay_problem::derived, const assay_sink*>;
  return inner;
}

}  // namespace assay::host
