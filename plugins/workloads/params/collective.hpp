// The collectives and their sizes, which are those of nccl-tests.
#pragma once

#include <array>

#include <assay/dtype.hpp>
#include <assay/value.hpp>

namespace assay {

enum class Collective { all_reduce, all_gather, reduce_scatter, all_to_all, send_recv };

inline constexpr std::array all_collectives{Collective::all_reduce, Collective::all_gather,
                                            Collective::reduce_scatter, Collective::all_to_all,
                                            Collective::send_recv};

constexpr const char* name_of(Collective kind) {
  constexpr std::array names{"all_reduce", "all_gather", "reduce_scatter", "all_to_all",
                             "send_recv"};
  return names.at(static_cast<size_t>(kind));
}

/// Each rank has the tensors `send` and `recv`. One with a part for each rank has them in order.
struct CollectiveParams {
  CollectiveParams(Collective its_kind, const Value& params)
      : kind(its_kind),
        dtype(dtype_named(params["dtype"].text())),
        ranks(params["ranks"].count()),
        count(sends_parts() || receives_parts() ? params["bytes"].count() / ranks / part_alignment *
                                                      part_alignment / dtype_bytes(dtype)
                                                : params["bytes"].count() / dtype_bytes(dtype)) {}

  static constexpr uint64_t part_alignment = 16;

  bool sends_parts() const {
    return kind == Collective::reduce_scatter || kind == Collective::all_to_all;
  }
  bool receives_parts() const {
    return kind == Collective::all_gather || kind == Collective::all_to_all;
  }
  bool sums() const { return kind == Collective::all_reduce || kind == Collective::reduce_scatter; }

  /// A rank's neighbours in the ring of send_recv.
  uint64_t next(uint64_t rank) const { return (rank + 1) % ranks; }
  uint64_t previous(uint64_t rank) const { return (rank + ranks - 1) % ranks; }

  Collective kind;
  assay_dtype dtype;
  uint64_t ranks;
  uint64_t count;  ///< The elements of one part, or of a tensor that has none.
};

}  // namespace assay
