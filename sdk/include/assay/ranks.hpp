// Writing a collective, or a solution of one, in C++. ranks.h holds the contract.
#pragma once

#include <span>
#include <vector>

#include <assay/dtype.hpp>
#include <assay/host.hpp>
#include <assay/ranks.h>
#include <assay/schema.hpp>

namespace assay {

inline const assay_ranks& ranks() {
  static const auto* const table = detail::service<assay_ranks>(ASSAY_RANKS);
  if (table == nullptr) throw Unavailable("this assay runs no collectives; install a newer one");
  return *table;
}

/// The parameter that makes a workload a collective.
inline Field ranks_field() {
  return size_field("ranks", "processes on all nodes together; one for each device, or else 2")
      .range(1, 65536)
      .unit(ASSAY_UNIT_RANKS)
      .fallback("2");
}

/// In a check: what that rank was given in a tensor of that type, from its element `first` on.
inline void read_rank_input(uint64_t rank, size_t tensor, assay_dtype dtype, uint64_t first,
                            std::span<double> to) {
  thread_local std::vector<double> stored;  // No type is wider.
  if (stored.size() < to.size()) stored.resize(to.size());
  const assay_elements elements{sizeof elements, tensor, first, to.size(), stored.data()};
  call(ranks().read_input, static_cast<uint32_t>(rank), &elements);
  decode(dtype, stored.data(), to);
}

/// Has the host call `operation.barrier()` before each sample.
template <class Derived>
void set_rank_barrier(Derived& operation) {
  ranks().set_barrier(
      [](void* context, const assay_sink* sink) {
        return guarded(sink, [&] { static_cast<Derived*>(context)->barrier(); });
      },
      &operation);
}

}  // namespace assay
