// Compiling OpenCL C, through the disk cache.
#pragma once

#include <assay/abilities/compiler.h>

#include "api.hpp"
#include "signatures.hpp"

namespace assay::opencl {

struct Program {
  OwnedProgram handle;
  Signature signature;  ///< Of the source's entry.
};

/// Throws Failed with the build log.
Program build_program(const Session& session, const assay_source& source);

}  // namespace assay::opencl
