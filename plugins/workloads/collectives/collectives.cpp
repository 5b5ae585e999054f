// Operations that move or sum data between ranks. Each rank checks all of its own output.
#include <assay/random.hpp>
#include <assay/ranks.hpp>
#include <assay/tally.hpp>

#include "plugins/workloads/params/collective.hpp"

namespace assay {
namespace {

constexpr size_t sent = 0;
constexpr size_t received = 1;
constexpr uint64_t piece = 2048;

class CollectiveProblem : public Problem {
 public:
  CollectiveProblem(Collective kind, const Value& params) : shape_(kind, params) {
    const uint64_t width = dtype_bytes(shape_.dtype);
    const bool has_parts = shape_.sends_parts() || shape_.receives_parts();
    if (shape_.count == 0 && has_parts) {
      throw Unsupported(std::to_string(shape_.ranks) + " ranks need at least " +
                        std::to_string(shape_.ranks * CollectiveParams::part_alignment) + " bytes");
    }
    if (shape_.count == 0)
      throw Invalid("bytes must be at least " + std::to_string(width) + ", for one element");
    tensors = {tensor("send", ASSAY_ROLE_IN, shape_.sends_parts()),
               tensor("recv", ASSAY_ROLE_OUT, shape_.receives_parts())};
    read_bytes = product({shape_.count, has_parts ? shape_.ranks : 1, width});
    arithmetic = computed_in(shape_.dtype);
    ceiling = ASSAY_CEILING_APART;
    patterns = shape_.sums() ? 2 : 1;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (pattern == 0) return fill_random(into, shape_.dtype, seed);
    fill_random(into, shape_.dtype, seed, Integers{});
  }

  Checked check(const Evidence& evidence) const override {
    constexpr uint64_t chunk = 16 * piece;  // Long, as reading it may be a trip to a device.
    const uint64_t chunks = ceil_div(shape_.count, chunk);
    const auto check_chunk = [&](uint64_t task, Tally& tally) {
      const uint64_t part = task / chunks;
      const uint64_t first = task % chunks * chunk;
      std::vector<double> found(std::min(chunk, shape_.count - first));
      evidence.output(received, part * shape_.count + first, found);
      std::vector<Expected> expected;
      for (uint64_t done = 0; done < found.size(); done += piece) {
        expected.assign(std::min(piece, found.size() - done), {});
        expect(evidence.pattern(), part, first + done, expected);
        for (uint64_t i = 0; i < expected.size(); ++i)
          tally.compare(part * shape_.count + first + done + i, found[done + i], expected[i]);
      }
    };
    const uint64_t parts = shape_.receives_parts() ? shape_.ranks : 1;
    return tally_in_parallel(evidence, received, parts * chunks, check_chunk).verdict();
  }

  Value metrics(double time_ns) const override {
    const double gbps = static_cast<double>(read_bytes) / time_ns;
    return Value::Map{{"algbw_gbps", gbps}, {"busbw_gbps", gbps * bus_factor()}};
  }

 private:
  Tensor tensor(const char* name, uint32_t role, bool has_parts) const {
    return has_parts ? make_tensor(name, role, shape_.dtype, {shape_.ranks, shape_.count})
                     : make_tensor(name, role, shape_.dtype, {shape_.count});
  }

  /// What crosses each rank's link in one direction, in the best algorithm, for each byte.
  double bus_factor() const {
    if (shape_.kind == Collective::send_recv) return 1;
    const double others = 1 - 1 / static_cast<double>(shape_.ranks);
    return shape_.kind == Collective::all_reduce ? 2 * others : others;
  }

  /// Adds the right answers to `expected`, for a part of this rank's output from `first` on.
  void expect(uint64_t pattern, uint64_t part, uint64_t first, std::span<Expected> expected) const {
    const uint64_t rank = ranks().rank();
    const uint64_t source = shape_.receives_parts() ? part : shape_.previous(rank);
    const uint64_t terms = shape_.sums() ? shape_.ranks : 1;
    // In any order, each addition but the last rounds a partial sum, perhaps to the elements' type.
    // The tally allows for the last. Sums of 1 and -1 are exact while the type holds them all.
    const double roundoff = precision_of(shape_.dtype).roundoff;
    const bool is_exact = pattern == 1 && static_cast<double>(terms) * roundoff <= 1;
    const double share = is_exact ? 0 : static_cast<double>(terms - 1) * roundoff;

    std::array<double, piece> given;
    for (uint64_t term = 0; term < terms; ++term) {
      read_rank_input(shape_.sums() ? term : source, sent, shape_.dtype,
                      (shape_.sends_parts() ? rank * shape_.count : 0) + first,
                      std::span(given).first(expected.size()));
      for (uint64_t i = 0; i < expected.size(); ++i) {
        expected[i].value += given[i];
        expected[i].bound += share * std::abs(given[i]);
      }
    }
  }

  CollectiveParams shape_;
};

template <Collective Kind>
struct ProblemOf : CollectiveProblem {
  explicit ProblemOf(const Value& params) : CollectiveProblem(Kind, params) {}
};

template <Collective Kind>
void add_collective(Plugin& plugin, const char* help) {
  add_workload<ProblemOf<Kind>>(
      plugin,
      {.name = name_of(Kind),
       .help = help,
       .params = {size_field("bytes", "the larger of a rank's two buffers")
                      .unit("bytes")
                      .fallback("16MiB"),
                  ranks_field(), dtype_field()},
       .metrics = {
           real_field("algbw_gbps", "algorithm bandwidth: bytes over the time").unit("GB/s"),
           real_field("busbw_gbps", "bus bandwidth: what each rank's link carries").unit("GB/s")}});
}

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_collective<Collective::all_reduce>(plugin, "every rank gets the sum of all ranks' buffers");
  add_collective<Collective::all_gather>(plugin, "every rank gets all ranks' buffers");
  add_collective<Collective::reduce_scatter>(plugin, "each rank gets one part of the sum");
  add_collective<Collective::all_to_all>(plugin, "each rank sends one part to every rank");
  add_collective<Collective::send_recv>(plugin, "each rank sends to the next, in a ring");
}
