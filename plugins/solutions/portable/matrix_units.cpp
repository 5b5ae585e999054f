#include "matrix_units.hpp"

#include <charconv>

namespace assay::portable {
namespace {

constexpr uint64_t product_depth = 16;

/// The number after the prefix, or 0 if the name is of another family.
uint64_t number_in(std::string_view name, std::string_view prefix, int base) {
  uint64_t number = 0;
  if (name.starts_with(prefix)) {
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number, base);
  }
  return number;
}

uint64_t depth_of(const std::string& type) {
  return type == "tf32" ? 8 : type.ends_with("f16") ? 16 : 4;
}

bool is_narrow_name(const std::string& type) {
  return type != "tf32" && is_narrow(dtype_named(type));
}

std::optional<MatrixUnit> nvidia_unit(uint64_t sm, const std::string& type) {
  if (is_narrow_name(type)) {
    if (dtype_bits(dtype_named(type)) < 8 || sm < (type == "i8" ? 80 : 89)) return std::nullopt;
    return MatrixUnit{"", type, sm, 32, 32};
  }
  if (type == "f32" || sm < (type == "f16" ? 75 : 80)) return std::nullopt;
  return MatrixUnit{"mma.cuh", type, sm, 32, depth_of(type), sm >= 80};
}

std::optional<MatrixUnit> amd_unit(uint64_t gfx, const std::string& type) {
  if (is_narrow_name(
          type)) {  // CDNA 3's fp8 is another format, and CDNA 4 has a deeper instruction.
    if (type != "i8" || (gfx != 0x908 && gfx != 0x90a && gfx != 0x942)) return std::nullopt;
    return MatrixUnit{"", type, gfx, 64, gfx == 0x942 ? 32U : 16U};
  }
  const bool narrow = type.ends_with("f16");
  const bool is_rdna = gfx >= 0x1100 && gfx < 0x1210;
  if (is_rdna && narrow) return MatrixUnit{"wmma.cuh", type, gfx, 32, depth_of(type)};

  const bool is_cdna3 = gfx >= 0x940 && gfx <= 0x942;
  if (gfx != 0x908 && gfx != 0x90a && !is_cdna3 && gfx != 0x950) return std::nullopt;
  if ((type == "tf32" && !is_cdna3) || (type == "f64" && gfx == 0x908)) return std::nullopt;
  return MatrixUnit{"mfma.cuh", type, gfx, 64, gfx == 0x950 && narrow ? 32 : depth_of(type)};
}

}  // namespace

void MatrixUnit::add_to(KernelSource& source) const {
  if (!header.empty()) source.headers.insert(source.headers.begin(), {"fragments.cuh", header});
  source.defines.insert(source.defines.end(), {{"UNIT_TYPE", type},
                                               {"UNIT_K", depth},
                                               {"ARCHITECTURE", architecture},
                                               {"WAVE", wave},
                                               {"ASYNC_COPIES", int{async_copies}}});
}

std::optional<MatrixUnit> matrix_unit(const Job& job, const std::string& type) {
  const std::string_view language = language_of(job);
  if (language == "opencl") return std::nullopt;
  const std::string architecture = job.facts()["architecture"].otherwise("").text();
  auto unit = language == "cuda" ? nvidia_unit(number_in(architecture, "sm_", 10), type)
                                 : amd_unit(number_in(architecture, "gfx", 16), type);
  if (unit && unit->wave != job.facts()["wave_size"].otherwise(0).count()) unit.reset();
  return unit;
}

std::optional<MatrixUnit> unit_for_products(const Job& job, assay_dtype dtype) {
  if (dtype_bytes(dtype) != 2) return std::nullopt;
  auto unit = matrix_unit(job, dtype_name(dtype));
  // The workloads' checks would rightly fail these: RDNA 3 adds even small whole numbers inexactly,
  // nothing says that RDNA 4 does better, and gfx90a takes f16's subnormals for zero.
  if (!unit || unit->header == "wmma.cuh") return std::nullopt;
  if (unit->architecture == 0x90a && dtype == ASSAY_F16) return std::nullopt;
  unit->depth = product_depth;
  return unit;
}

std::optional<MatrixUnit> unit_for_products(const Job& job, assay_dtype dtype, const Value& knobs) {
  return knobs["tile_k"].count() < product_depth ? std::nullopt : unit_for_products(job, dtype);
}

}  // namespace assay::portable
