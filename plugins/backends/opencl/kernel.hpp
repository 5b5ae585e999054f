// A compiled kernel, and the checks that come before each launch of it.
#pragma once

#include <assay/backend.hpp>

#include "program.hpp"

namespace assay::opencl {

class CompiledKernel : public Kernel {
 public:
  /// Throws Failed with the build log.
  CompiledKernel(const Session& session, const assay_source& source);

  Value parameters() const override { return program_.signature.parameters; }

  /// `shared_bytes`, unless it is 0, is a last argument: a __local pointer.
  void launch(const assay_launch& launch);

 private:
  void set_arguments(const assay_launch& launch);
  [[noreturn]] void refuse_block(const assay_launch& launch) const;

  const Session& session_;
  std::string entry_;
  Program program_;
  OwnedKernel kernel_;
  cl_uint parameter_count_;
  uint64_t declared_shared_bytes_;
  uint64_t max_shared_bytes_;
};

}  // namespace assay::opencl
