// A solution as a suite defines it: checked, but with nothing compiled or computed yet.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native_code/arguments.hpp"
#include "native_code/user_code.hpp"

namespace assay::own {

using native::Arg;
using native::Language;

/// A kernel's launch, or a call of a host function. Its sizes are expressions.
struct Step {
  native::UserCode code;
  bool is_kernel = false;
  std::string entry;
  std::vector<Arg> args;
  Words grid;
  Words block;
  std::string shared_bytes = "0";

  /// Whether `args` has this tensor, or this one of `stream`, `workspace` and `state`.
  bool takes(std::string_view name) const;
};

struct TileDefinition {
  Words size;
  Words extent;
  std::string split_k;
  std::string batch;  ///< If it is empty, the parameter of that name.
};

struct SolutionDefinition {
  std::string name;
  std::string workload;
  std::string backend;  ///< Empty if it has only kernels, which run wherever their language does.
  std::vector<Step> launches;
  std::optional<Step> setup;
  std::optional<Step> teardown;
  std::optional<std::string> workspace_bytes;
  std::optional<TileDefinition> tile;
  bool synchronises = false;

  std::vector<const Step*> steps() const;
};

/// Each fault goes to its node.
SolutionDefinition read_solution(const Definition& definition, const Value& scope);

/// The name that backends give the language. Null if it has no kernels.
const char* kernel_language(Language language);

/// Whether its kernels bind their buffers apart from their scalars, and have no null.
bool is_shader(Language language);

/// The message for a name in `args` that is not one of `tensors`.
std::string no_such_tensor(const std::string& name, const Words& tensors);

}  // namespace assay::own
