// A workload as a suite defines it. Its values are expressions over its parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native_code/arguments.hpp"
#include "native_code/user_code.hpp"

namespace assay::own {

struct Expression {
  std::string text;
  std::string place;  ///< As Definition::place gives it. Empty if the suite lacks the key.

  bool is_stated() const { return !place.empty(); }
};

/// At most one of `uniform`, `constant` and `file` is stated.
struct FillDefinition {
  std::vector<Expression> uniform;  ///< Its two ends.
  Expression constant;
  Expression file;
  Expression vary;
};

struct ToleranceDefinition {
  std::string at;
  Expression relative;
  Expression absolute;
};

struct TensorDefinition {
  std::string name;
  std::string at;
  uint32_t role = ASSAY_ROLE_IN;
  Expression dtype{};
  std::vector<Expression> shape{};
  FillDefinition fill{};
  std::optional<ToleranceDefinition> tolerance{};
};

/// A C or C++ function of the workload's tensors, such as its reference.
struct UserFunction {
  std::string at;
  native::UserCode code;
  native::Call call;
};

struct WorkloadDefinition {
  std::string folder;
  std::vector<TensorDefinition> tensors;
  Expression flops;
  Expression bytes;
  std::optional<ToleranceDefinition> tolerance;
  std::optional<UserFunction> reference;
};

/// Each fault goes to its node.
WorkloadDefinition read_workload(const Definition& top, const std::string& folder,
                                 const Words& params);

/// Refuses a member whose key could not stand in an expression or in `args`.
void require_name(const Definition& member, const Words& taken);

}  // namespace assay::own
