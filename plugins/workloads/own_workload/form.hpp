// What a suite's definition of a workload comes to, for one set of parameters.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <assay/floating.hpp>

#include "common/definer.hpp"
#include "native_code/code.hpp"
#include "npy.hpp"

namespace assay::own {

inline bool is_floating(assay_dtype dtype) { return precision_of(dtype).roundoff != 0; }

/// A file; or else a range, whose ends are equal for a constant and whole for an integer type.
struct Fill {
  std::shared_ptr<const NpyFile> file;
  Value low;
  Value high;
  double vary = 0;         ///< The share by which checks move each element.
  bool is_stated = false;  ///< By the suite; otherwise it is the default.

  bool is_random() const { return file == nullptr && !(low == high); }
};

struct Tolerance {
  std::string at;
  double relative = 0;
  double absolute = 0;
};

struct OwnTensor {
  std::string name;
  std::string at;
  uint32_t role = ASSAY_ROLE_IN;
  assay_dtype dtype = 0;
  std::vector<uint64_t> sizes{};
  Fill fill{};
  std::optional<Tolerance> tolerance{};
};

struct ReferenceCall {
  std::string at;
  native::Code code;
  native::Call call;
  std::vector<uint64_t> scalars;  ///< The bits of each argument that is one.
};

struct Form {
  std::vector<OwnTensor> tensors;
  uint64_t flops = 0;
  std::optional<uint64_t> bytes;
  std::optional<ReferenceCall> reference;
};

/// Each fault goes to its node. A parameter may be null, as when only the definition is checked;
/// what rests on it is then left as zero.
Form read_form(const Definition& definition, const std::string& folder, const Value& params);

}  // namespace assay::own
