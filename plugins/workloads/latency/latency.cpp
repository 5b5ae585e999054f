// A pointer chase: each load's address is the value of the one before.
//
// The links make one cycle through every node, in an order that no prefetcher can learn. An
// operation walks a short stretch, from where the last one stopped, so a node is visited again only
// after all the others have been: it is in a cache only if they all fit.
#include "params/latency.hpp"

#include <bit>
#include <optional>

#include <assay/random.hpp>
#include <assay/tally.hpp>

namespace assay {
namespace {

constexpr uint64_t word_bytes = sizeof(uint32_t);

class Latency : public Problem {
 public:
  explicit Latency(const Value& params) : Latency(LatencyParams(params)) {}
  explicit Latency(const LatencyParams& chase)
      : spacing_(chase.stride / word_bytes),
        nodes_(chase.bytes / chase.stride),
        loads_(chase.loads) {
    tensors = {make_tensor("next", ASSAY_ROLE_IN, ASSAY_U32, {nodes_ * spacing_}),
               make_tensor("y", ASSAY_ROLE_OUT, ASSAY_U32, {2})};
    ceiling = ASSAY_CEILING_APART;
  }

  /// Every word of a node holds its link, so that a walk may start from any word.
  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    const uint64_t increment = Random(seed, 0)[0] | 1U;
    auto* words = static_cast<uint32_t*>(into.data);
    const uint64_t end = into.first + into.count;
    for (uint64_t at = into.first, node = at / spacing_; at < end; ++node) {
      const uint64_t count = std::min(end, (node + 1) * spacing_) - at;
      words = std::fill_n(words, count, successor(node, increment) * spacing_);
      at += count;
    }
  }

  Checked check(const Evidence& evidence) const override {
    std::array<uint32_t, 2> y{};
    evidence.raw_output(1, 0, y.size(), y.data());
    if (y[0] >= nodes_ * spacing_) {
      throw WrongElement("y", 0,
                         "y[0] is " + std::to_string(y[0]) + ", expected an index of next, below " +
                             std::to_string(nodes_ * spacing_));
    }
    uint32_t at = y[0];
    for (uint64_t load = 0; load < loads_; ++load) evidence.raw_input(0, at, 1, &at);
    Tally tally(tensors[1]);
    tally.add_equal(1);
    tally.compare(1, y[1], {static_cast<double>(at)});
    Checked checked = tally.verdict();
    require_moving_on(y[0]);
    return checked;
  }

  Value metrics(double time_ns) const override {
    return Value::Map{{"load_ns", time_ns / static_cast<double>(loads_)}};
  }

 private:
  /// A congruential generator modulo a power of two visits every number if its increment is odd and
  /// its multiplier is 1 modulo 4. Stepping over those that are no node leaves one cycle.
  uint64_t successor(uint64_t node, uint64_t increment) const {
    const uint64_t mask = std::bit_ceil(nodes_) - 1;
    do {
      node = (node * 0x915f77f5U + increment) & mask;
    } while (node >= nodes_);
    return node;
  }

  /// A kernel that walks one stretch again and again gets it right, and times the cache.
  void require_moving_on(uint32_t start) const {
    if (!first_start_) first_start_ = start;
    moved_ = moved_ || start != *first_start_;
    if (++checks_ >= 3 && !moved_ && loads_ < nodes_) {
      throw WrongElement(
          "y", 0,
          "y[0] is " + std::to_string(start) +
              " after every operation, expected each to start at the y[1] of the last");
    }
  }

  uint64_t spacing_;  // In words.
  uint64_t nodes_;
  uint64_t loads_;
  mutable std::optional<uint32_t> first_start_;
  mutable bool moved_ = false;
  mutable uint64_t checks_ = 0;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_workload<Latency>(plugin,
                        {.name = "latency",
                         .help = "a pointer chase: the time of one load",
                         .params = LatencyParams::fields(),
                         .metrics = {real_field("load_ns", "the time of one load").unit("ns")}});
}
