// Finding cuBLASLt's algorithms for a product: those that it suggests, and all that it has.
#pragma once

#include <optional>

#include "common/words.hpp"
#include "product.hpp"
#include "settings.hpp"

namespace assay::cublas {

using Algorithm = cublasLtMatmulHeuristicResult_t;

struct TileSize {
  uint64_t rows;
  uint64_t columns;
};

/// None for an algorithm without a tile, or with one that is newer than the header.
std::optional<TileSize> tile_size(uint32_t tile);

/// Only those that keep the precision asked for. What it looks at does not depend on the job's
/// limit on workspace, so a name that was offered under one limit is offered under any that it
/// fits.
class Algorithms {
 public:
  Algorithms(const Job& job, const Product& product) : job_(job), product_(product) {}

  /// Those within the limit, the most promising first. Throws Unsupported if there are none.
  Words names() const;
  Algorithm named(const std::string& name) const;
  /// The heuristic's choice. Throws Unsupported if it has none.
  Algorithm first_within(uint64_t workspace_bytes) const;

 private:
  using List = std::vector<Algorithm>;

  List suggested() const;
  void ask_heuristic(uint64_t workspace_bytes, int most, List& found) const;
  void add_all(List& found) const;
  void add_tiles(const cublasLtMatmulAlgo_t& plain, List& found) const;
  void add_splits(const cublasLtMatmulAlgo_t& plain, Settings settings, List& found) const;

  std::optional<cublasLtMatmulAlgo_t> with_id(uint32_t id) const;
  std::optional<Algorithm> checked(cublasLtMatmulAlgo_t algorithm, const Settings& settings) const;
  bool suits_alignment(const cublasLtMatmulAlgo_t& algorithm) const;
  uint64_t narrower_ways() const;
  uint32_t exact_reductions() const;

  const Job& job_;
  const Product& product_;
};

}  // namespace assay::cublas
