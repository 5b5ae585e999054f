// Where the ranks of collectives run, and what starts them.
#pragma once

#include <array>
#include <string_view>

#include "common/words.hpp"

namespace assay::host {

enum class Launcher { slurm, mpi };
constexpr std::array<std::string_view, 2> names_of(Launcher /*type*/) { return {"slurm", "mpi"}; }

struct Cluster {
  Launcher launcher = Launcher::mpi;
  Words arguments{};  ///< The launcher's.
  Words nodes{};      ///< None for this machine alone.

  bool is_remote() const { return !nodes.empty(); }
  uint64_t node_count() const { return is_remote() ? nodes.size() : 1; }
};

}  // namespace assay::host
