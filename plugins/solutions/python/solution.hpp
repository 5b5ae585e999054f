// A solution whose operations are made by a Python function. api.py describes that side.
#pragma once

#include <functional>

#include <assay/job.hpp>

#include "common/words.hpp"

namespace assay::python {

struct SolutionSpec {
  std::string name;
  std::string help;
  std::string workload;
  std::string create;     ///< "module:function"
  Value preload{};        ///< A list of modules.
  std::string backend{};  ///< If it is empty, any of cpu, cuda and hip.
  Words files{};          ///< Those of the user's that it rests on.
  /// What `create` gets besides the job. It may throw Invalid.
  std::function<Value(const Job& job, const Value& knobs)> options{};
};

/// The table lives as long as the process.
const assay_solution* offer_solution(SolutionSpec spec);

/// Null on a device that only compiles, as for `assay explain --target`.
void* stream_of(const Job& job);

}  // namespace assay::python
