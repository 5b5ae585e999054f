// Which matrix instructions a device has, and what their kernels need to be told.
#pragma once

#include <optional>

#include "kernels.hpp"

namespace assay::portable {

struct MatrixUnit {
  std::string_view header;  ///< mma.cuh, mfma.cuh or wmma.cuh; none for 8 bits.
  std::string type;         ///< What it multiplies in: a dtype's name, or tf32.
  uint64_t architecture;    ///< 80 for sm_80, and 0x90a for gfx90a.
  uint64_t wave;
  uint64_t depth;  ///< Of one product of two operands.
  bool async_copies = false;

  /// Few lanes share a wave's sums, and copies to shared memory need registers too.
  bool is_short_of_registers() const { return wave == 32 && !async_copies; }

  /// Puts its headers ahead of the source's own, and adds their macros.
  void add_to(KernelSource& source) const;
};

/// The device's fastest instruction for that type, if it has one.
std::optional<MatrixUnit> matrix_unit(const Job& job, const std::string& type);

/// The one that gemm, conv2d and attention use for inputs of that type and sums in f32, if any.
std::optional<MatrixUnit> unit_for_products(const Job& job, assay_dtype dtype);

/// The same, unless the knobs ask for a tile_k below an instruction's depth: that is how a suite or
/// a search chooses the vector units.
std::optional<MatrixUnit> unit_for_products(const Job& job, assay_dtype dtype, const Value& knobs);

}  // namespace assay::portable
