#include "matrix_units.hpp"

#include <fmt/core.h>

namespace assay::portable_shaders {
namespace {

/// One instruction adds m x k times k x n.
struct MatrixUnit {
  uint64_t m, n, k;
};

/// The largest shape that the kernels can use, among those of the fact `cooperative_matrices`.
std::optional<MatrixUnit> unit_for(const Job& job, const Passes& passes, assay_dtype dtype) {
  const Value& listed = job.facts()["cooperative_matrices"];
  if (passes.language() != Language::hlsl || dtype != ASSAY_F16 || listed.is_null()) return {};
  const std::string shapes = fmt::format(" {} ", listed.text());
  for (const uint64_t k : {16U, 32U, 8U}) {
    for (const uint64_t m : {16U, 8U}) {
      for (const uint64_t n : {16U, 8U}) {
        if (shapes.find(fmt::format(" {}x{}x{}:f16:f32 ", m, n, k)) != std::string::npos) {
          return MatrixUnit{m, n, k};
        }
      }
    }
  }
  return {};
}

/// Both kernels have four subgroups, whose size the backend holds the driver to.
void put_on(const MatrixUnit& unit, const Job& job, Pass& pass) {
  const uint64_t wave = job.facts()["wave_size"].count();
  pass.subgroup_size = wave;
  pass.block = 4 * wave;
  pass.constants.set("UNIT_M", unit.m);
  pass.constants.set("UNIT_N", unit.n);
  pass.constants.set("UNIT_K", unit.k);
}

}  // namespace

bool add_matrix_gemm(const Job& job, Passes& passes, const GemmParams& gemm, Pass pass) {
  const std::optional<MatrixUnit> unit = unit_for(job, passes, gemm.dtype);
  if (!unit || gemm.acc_dtype != ASSAY_F32) return false;

  // As in matrix_gemm.glsl.
  constexpr uint64_t tile = 64;
  constexpr uint64_t slice = 32;
  put_on(*unit, job, pass);
  pass.files = {"product", "matrix_gemm"};
  pass.blocks = gemm.batch * ceil_div(gemm.m, tile) * ceil_div(gemm.n, tile);
  pass.shared_bytes = 2 * tile * (slice + 8) * 2 + tile * tile * 4;
  const uint64_t for_a_slice =
      1 + (ceil_div(tile * slice / 8, pass.block) + 1) + (slice / unit->k + 1);
  pass.loop_turns = ceil_div(gemm.k, slice) * for_a_slice + tile * tile / 4 / pass.block + 5;
  pass.tile = {
      .extent = {gemm.m, gemm.n}, .size = {tile, tile}, .batch = gemm.batch, .threads = pass.block};

  const char* usual = passes.can_loop(pass.loop_turns) ? "matrix" : "vector";
  if (passes.knob("unit", usual, {"matrix", "vector"}) != "matrix") return false;
  passes.add(std::move(pass));
  return passes.is_for_running();  // If not, the other kernel has yet to offer its knobs.
}

void add_matrix_peak(const Job& job, Passes& passes, const PeakParams& peak) {
  const std::optional<MatrixUnit> unit = unit_for(job, passes, peak.dtype);
  if (!unit) {
    throw Unsupported(
        "shaders reach matrix units only in f16, on a Vulkan device with cooperative matrices");
  }
  const uint64_t chains = unit->m * unit->n / 64;  // Four sums of the unit's size.
  Pass pass{.files = {"matrix_peak"},
            .operands = {input("x", job.tensor("x")), input("a", job.tensor("a")),
                         input("b", job.tensor("b")), output("y", job.tensor("y"))},
            .constants = Value::Map{{"N", peak.n}, {"STEPS", peak.steps}, {"CHAINS", chains}},
            .blocks = ceil_div(peak.n, 4 * chains),
            .loop_turns = peak.steps + 3};
  put_on(*unit, job, pass);
  passes.add(std::move(pass));
}

}  // namespace assay::portable_shaders
