// A solution as a suite defines it: checked, but with nothing compiled or computed yet.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "native_code/code.hpp"

namespace assay::own {

using native::Arg;

/// An OpenCL kernel's __local argument is this, and an expression for its bytes.
inline constexpr std::string_view local_prefix = "local:";

/// A kernel's launch, or a call of a host function. Its sizes are expressions.
struct Step {
  std::string file;
  bool is_prebuilt = false;
  const char* language = nullptr;  ///< A kernel's. A host function has none.
  std::string entry;
  std::vector<Arg> args;
  Words grid;
  Words block;
  std::string shared_bytes = "0";

  bool is_kernel() const { return language != nullptr; }
  bool takes(std::string_view name) const {
    return std::ranges::any_of(args,
                               [&](auto& arg) { return !arg.is_scalar() && arg.text == name; });
  }
};

struct Tile {
  Words size;
  Words extent;
  std::string split_k;
  std::string batch;  ///< If it is empty, the parameter of that name.
};

struct Recipe {
  std::string name;
  std::string workload;
  std::string backend;  ///< Empty if it has only kernels, which run wherever their language does.
  native::BuildOptions options;
  std::vector<Step> launches;
  std::optional<Step> setup;
  std::optional<Step> teardown;
  std::optional<std::string> workspace_bytes;
  std::optional<Tile> tile;
  bool synchronises = false;

  std::vector<const Step*> steps() const;

  enum class Meaning { scalar, tensor, stream, workspace, state, local };
  Meaning meaning_of(const Arg& arg) const;
};

/// Each fault goes to its node.
Recipe read_recipe(const Definition& definition, const Value& scope);

/// Why a name in `args` stands for nothing, and the mend.
std::string no_such_tensor(const std::string& name, const Words& tensors);

}  // namespace assay::own
