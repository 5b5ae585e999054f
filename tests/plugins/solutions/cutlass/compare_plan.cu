// Holds a wgmma kernel's plan against CUTLASS's own host code: the parameters byte for byte, with
// the tensor maps in them, and the launch. It is host code; compare-plans builds and runs it.
// clang-format off
#include <cuda.h>
#include <cuda_runtime.h>
#include <cutlass/arch/wmma.h>
#include <device_launch_parameters.h>

void __syncthreads();
void __syncwarp(unsigned = 0);

// CUTLASS makes tensor maps only for nvcc 12 or later. The header above must not think so too.
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0

#include "plugins/solutions/cutlass/tensor_maps.cpp"
#include "plugins/solutions/cutlass/device/wgmma_gemm.cuh"
// clang-format on

namespace assay::cutlass_plugin {

template <class Layout>
Matrix matrix(uintptr_t address, long long rows, long long columns) {
  if (std::is_same_v<Layout, cutlass::layout::ColumnMajor>) std::swap(rows, columns);
  return {reinterpret_cast<void*>(address), columns + 8, rows * (columns + 8)};
}

bool agrees(int m, int n, int k, int batch) {
  using cutlass::layout::RowMajor;
  Plan plan{};
  plan.compute_units = 132;
  plan.product = {m,
                  n,
                  k,
                  batch,
                  0.5F,
                  HAS_C ? 2.0F : 0.0F,
                  matrix<cutlass::layout::LAYOUT_A>(0x1000, m, k),
                  matrix<cutlass::layout::LAYOUT_B>(0x2000, k, n),
                  matrix<RowMajor>(0x3000, m, n),
                  matrix<RowMajor>(0x4000, m, n)};
  const Kernel::Arguments given = Family::arguments(plan);
  const Kernel::Params theirs = Kernel::to_underlying_arguments(given, nullptr);
  Family::fill_in(plan);
  encode_tensor_maps(plan);

  const dim3 grid = Kernel::get_grid_shape(theirs);
  const dim3 block = Kernel::get_block_shape();
  // On the host, fill_in encodes the maps too, so one that it did not list would go unseen.
  const bool has_all_maps = plan.map_count == 2 + TMA_EPILOGUE * (1 + HAS_C);
  const bool same =
      has_all_maps && Kernel::can_implement(given) && Kernel::get_workspace_size(given) == 0 &&
      std::memcmp(plan.parameters, &theirs, sizeof theirs) == 0 && grid.x == plan.grid[0] &&
      grid.y == plan.grid[1] && grid.z == plan.grid[2] && grid.x % CLUSTER_M == 0 &&
      grid.y % CLUSTER_N == 0 && block.x == plan.threads && block.y * block.z == 1;
  std::printf(
      "%s: %dx%dx%d, %d times: %zu bytes with %u maps, %ux%u blocks, %u bytes of shared memory\n",
      same ? "same" : "DIFFERENT", m, n, k, batch, sizeof theirs, plan.map_count, grid.x, grid.y,
      plan.shared_bytes);
  return same;
}

}  // namespace assay::cutlass_plugin

int main() {
  using assay::cutlass_plugin::agrees;
  const std::array same{agrees(16, 8, 24, 2), agrees(2200, 2312, 520, 3),
                        agrees(8192, 4096, 1024, 1)};
  return same == std::array{true, true, true} ? 0 : 1;
}
