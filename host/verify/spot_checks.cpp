#include "host/verify/spot_checks.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "host/verify/lockstep.hpp"

namespace assay::host {

SpotOrder::SpotOrder(uint64_t count, uint64_t seed)
    : count_(count), mask_(std::bit_ceil(count) - 1), start_(seed) {}

/// Bit i of the place is the parity of C(i, j) over the turn's set bits j. In Pascal's triangle any
/// j neighbouring rows of the first j columns have a determinant of 1, so they can be inverted.
uint64_t SpotOrder::operator[](uint64_t turn) const {
  uint64_t place = start_;
  for (uint64_t i = 0, row = 1; i < 64; ++i, row ^= row << 1U) {
    place ^= static_cast<uint64_t>(std::popcount(row & turn) & 1) << i;
  }
  place &= mask_;
  return place < count_ ? place : place - turns() / 2;
}

void check_spots(const Checker& checker, uint64_t seed, Duration budget) {
  const Subject& subject = checker.subject();
  const Value& selects = checker.selects();
  const GuardedTensor& input = subject.tensors.at(selects["input"].count());
  const GuardedTensor& output = subject.tensors.at(selects["output"].count());
  const Value::List& values = selects["values"].list();
  if (values.empty()) throw Failed("the workload's check gives `selects` with no `values`");
  std::vector<std::byte> element(dtype_bytes(input.tensor().dtype));

  int64_t tried = 0;
  Duration quickest = budget;
  const auto check_at = [&](uint64_t place) {
    subject.begin_step("checking the answer");
    const auto start = agreed_now();
    const double planted = values[tried++ % std::ssize(values)].real();
    encode(input.tensor().dtype, {&planted, 1}, element.data());
    input.write_element(place, element);
    subject.operation.repack();
    subject.run();
    double found = 0;
    decode(output.tensor().dtype, output.read_element(0).data(), {&found, 1});
    if (found != planted) {
      throw WrongAt::beside(input.index(), place,
                            fmt::format("{} is {:.9g}, expected exactly {:.9g}, which is in {}",
                                        element_name(output.tensor(), 0), found, planted,
                                        element_name(input.tensor(), place)));
    }
    checker.inputs().make(input.index(), place, element);
    input.write_element(place, element);
    quickest = std::min<Duration>(quickest, agreed_now() - start);
  };

  constexpr uint64_t wave = 64;
  const uint64_t count = element_count(input.tensor());
  const SpotOrder order(count, seed);
  // Each counts as the quickest, so that a busy machine takes longer rather than checks less.
  const auto has_time = [&, latest = agreed_now() + 8 * budget] {
    return tried * quickest < budget && agreed_now() < latest;
  };
  for (uint64_t turn = 0; turn < order.turns() && (turn < wave || has_time()); ++turn) {
    check_at(order[turn]);
    // Both ends have code of their own in most kernels, so their elements come next.
    if (turn < wave || turn >= 2 * wave) continue;
    check_at(turn - wave);
    check_at(count - 1 - (turn - wave));
  }
}

}  // namespace assay::host
