// A workload as a suite defines it. Its values are expressions over its parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native_code/arguments.hpp"
#include "native_code/user_code.hpp"
#include "python_bridge/user_python.hpp"

namespace assay::own {

struct Expression {
  std::string text;
  std::string place;  ///< As Definition::place gives it. Empty if the suite lacks the key.

  bool is_stated() const { return !place.empty(); }
};

/// At most one kind of fill is stated.
struct FillDefinition {
  std::vector<Expression> uniform{};  ///< Its two ends.
  std::vector<Expression> normal{};   ///< Its mean and its standard deviation.
  Expression constant{};
  Expression file{};                  ///< It may name parameters.
  std::optional<size_t> generator{};  ///< Its place among the workload's.
  Expression vary{};
};

struct ToleranceDefinition {
  std::string at;
  Expression relative;
  Expression absolute;
  Expression rms;
};

struct TensorDefinition {
  std::string name;
  std::string at;
  uint32_t role = ASSAY_ROLE_IN;
  Expression dtype{};
  std::optional<std::vector<Expression>> shape{};  ///< None if it is that of its file.
  FillDefinition fill{};
  std::optional<ToleranceDefinition> tolerance{};
};

/// A C, C++ or Python function of the workload's tensors.
struct UserFunction {
  std::string kind;  ///< "reference", "check" or "generator".
  std::string at;
  native::UserCode code;
  native::Call call;
  std::optional<python::SourceFile> python{};
  Words returns{};  ///< The tensors that a Python function returns, and does not write.

  /// Whether it is in `args` or in `returns`.
  bool takes(std::string_view tensor) const;
};

/// In a check's `args`, it follows an in-out tensor's name to ask for what the kernel was given.
inline constexpr std::string_view input_suffix = ".input";

/// One call makes all the tensors whose fills have the same source, entry and arguments.
struct Generator {
  UserFunction function;
  std::vector<size_t> writes{};  ///< Places among the tensors.
  std::vector<size_t> reads{};   ///< Those of the other inputs in its `args`.
  bool takes_seed = false;
};

struct WorkloadDefinition {
  std::string folder;
  std::vector<TensorDefinition> tensors;
  std::vector<Expression> constraints;
  Expression flops;
  Expression bytes;
  std::optional<ToleranceDefinition> tolerance;
  std::optional<UserFunction> reference;
  std::optional<UserFunction> check;
  std::vector<Generator> generators;

  std::vector<const UserFunction*> functions() const;
};

/// Each fault goes to its node.
WorkloadDefinition read_workload(const Definition& top, const std::string& folder,
                                 const Words& params);

/// Whether an expression has this name in it, other than after a dot.
bool mentions(const std::string& expression, const std::string& name);

/// Those of the SDK, and the complex ones.
Words tensor_type_names();

/// Refuses a member whose key could not stand in an expression or in `args`.
void require_name(const Definition& member, const Words& taken);

}  // namespace assay::own
