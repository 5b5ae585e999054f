// A GPU kernel's resources, from the real compilers and with no card.
#include <cuda_occupancy.h>
#include <fmt/core.h>

#include "occupancy/occupancy.hpp"
#include "tests/explain/explaining.hpp"

namespace assay::test {
namespace {

TEST(Occupancy, IsWhatNvidiasCalculatorGives) {
  for (const gpu::UnitLimits& unit : gpu::known_targets()) {
    if (!unit.target.starts_with("sm_")) continue;
    const int capability = std::stoi(std::string(unit.target.substr(3)));
    cudaOccDeviceProp device;
    device.computeMajor = capability / 10;
    device.computeMinor = capability % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = static_cast<int>(unit.waves * 4 * 32);
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerMultiprocessor = unit.shared_kib << 10U;
    device.sharedMemPerBlockOptin = unit.block_shared_kib << 10U;
    device.reservedSharedMemPerBlock = unit.reserved_shared_bytes;
    const cudaOccDeviceState state;
    for (const int registers : {8, 32, 33, 41, 72, 129, 168, 255}) {
      for (const int threads : {1, 32, 96, 160, 256, 640, 1024}) {
        for (const size_t shared : {0U, 100U, 7000U, 24576U, 49152U, 65000U, 150000U}) {
          cudaOccFuncAttributes function;
          function.maxThreadsPerBlock = 1024;
          function.numRegs = registers;
          function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
          function.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
          cudaOccResult theirs{};
          const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
              &theirs, &device, &function, &state, threads, shared);
          if (error == CUDA_OCC_ERROR_UNKNOWN_DEVICE) continue;  // It is newer than the toolkit.
          const gpu::KernelResources kernel{"", "", static_cast<uint64_t>(registers)};
          ASSERT_EQ(gpu::occupancy_of(kernel, unit, threads, shared).blocks,
                    theirs.activeBlocksPerMultiprocessor)
              << unit.target << ", " << registers << " registers, " << threads << " threads, "
              << shared << " bytes";
        }
      }
    }
  }
}

TEST(Occupancy, IsWhatClangGivesForAmdsRegisters) {
  const Scratch scratch;
  std::string source;
  for (const int last : {20, 70, 100, 130, 200}) {
    source += fmt::format("kernel void k{0}() {{ __asm volatile(\"\" ::: \"v{0}\"); }}\n", last);
  }
  for (const gpu::UnitLimits& unit : gpu::known_targets()) {
    if (!unit.target.starts_with("gfx")) continue;
    const Ended ended =
        Program({{"clang-19", "--target=amdgcn-amd-amdhsa", "-mcpu=" + std::string(unit.target),
                  "-nogpulib", "-O2", "-S", "-o-", scratch.write("k.cl", source)}})
            .wait();
    gpu::KernelResources kernel;
    int compared = 0;
    for (const std::string& line : split(ended.out, '\n')) {
      const auto number = [&] { return std::stoul(line.substr(line.find(':') + 1)); };
      if (line.starts_with("; NumVGPRsForWavesPerEU:")) kernel.registers = number();
      if (!line.starts_with("; Occupancy:")) continue;
      ++compared;
      EXPECT_EQ(gpu::occupancy_of(kernel, unit, 4 * unit.wave_size, 0).blocks, number())
          << unit.target << ", " << kernel.registers << " registers";
    }
    EXPECT_EQ(compared, 5) << ended.err;
  }
}

TEST(PtxasLog, GivesAnEntryItsOwnSpillsAndNotThoseOfWhatItCalls) {
  const auto kernels = gpu::read_ptxas_log(
      "ptxas info    : Compiling entry function 'k' for 'sm_90a'\n"
      "ptxas info    : Function properties for k\n"
      "    16 bytes stack frame, 8 bytes spill stores, 4 bytes spill loads\n"
      "ptxas info    : Function properties for helper_k\n"
      "    99 bytes stack frame, 99 bytes spill stores, 99 bytes spill loads\n"
      "ptxas info    : Used 40 registers, 512 bytes smem, 360 bytes cmem[0]\n");
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0].registers, 40U);
  EXPECT_EQ(kernels[0].spill_bytes, 8U);
  EXPECT_EQ(kernels[0].stack_bytes, 16U);
  EXPECT_EQ(kernels[0].shared_bytes, 512U);
  EXPECT_EQ(gpu::limits_of(kernels[0].target), gpu::limits_of("sm_90"));
}

/// It holds N values at once.
constexpr const char* hoarding_kernel = R"(
template <int N> __global__ void add(volatile float* a, volatile float* b, float* c) {
  float x[N];
#pragma unroll
  for (int j = 0; j < N; ++j) x[j] = a[threadIdx.x + j];
#pragma unroll
  for (int j = 0; j < N; ++j) b[threadIdx.x] = x[N - 1 - j];
}
)";

class ExplainGpu : public Explaining {
 protected:
  Ended explain_kernel(const std::string& backend, const std::string& keys, Words flags = {},
                       const Words& environment = {"CUDA_VISIBLE_DEVICES=-1",
                                                   "HIP_VISIBLE_DEVICES=-1"}) {
    scratch_.write("k.hip", hoarding_kernel);
    scratch_.write("k.cu",
                   std::string(hoarding_kernel) +
                       "#ifndef __CUDACC_RTC__\nvoid launch(float* a, float* b, float* c) { "
                       "add<100><<<1, 32>>>(a, b, c); }\n#endif\n");
    flags.insert(flags.end(), {"--backend", backend, "--solution", "k"});
    return explain(briefly(sums("{name: k, args: [a, b, c], " + keys + "}")), flags, environment);
  }
};

TEST_F(ExplainGpu, GivesRegistersSpillsAndOccupancyWithNoCard) {
  const std::string keys = "source: k.cu, entry: add<100>, grid: device.compute_units, block: 256";
  const Ended plain = explain_kernel("cuda", keys);
  ASSERT_EQ(plain.status, 0) << plain.err;
  EXPECT_THAT(plain.out, HasSubstr("nothing was timed or checked"));
  EXPECT_THAT(plain.out,
              ContainsRegex("add<100>, for sm_90\n +registers +1[0-2][0-9] .*\n +spills +none"));
  EXPECT_THAT(plain.out, HasSubstr("25% in blocks of 256 threads, limited by registers"));
  EXPECT_THAT(plain.out, Not(HasSubstr("Bottleneck")));
  EXPECT_THAT(kept("add_100_.ptx"), HasSubstr(".target sm_90"));

  const Ended capped = explain_kernel(
      "cuda", keys + ", flags: -maxrregcount=32, shared_memory: 40000", {"--target", "sm_86"});
  EXPECT_THAT(capped.out,
              ContainsRegex("for sm_86\n +registers +32 .*\n +spills +[0-9]+ B of stores"));
  EXPECT_THAT(capped.out, HasSubstr("33% in blocks of 256 threads, limited by shared memory"));
}

TEST_F(ExplainGpu, ReadsAnAmdCodeObject) {
  const Ended ended = explain_kernel("hip", "source: k.hip, entry: add<200>, grid: 1, block: 256");
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, ContainsRegex("for gfx90a\n +registers +128 "));
  EXPECT_THAT(ended.out, ContainsRegex("spills +[0-9]+ registers"));
  EXPECT_THAT(ended.out, HasSubstr("50% in blocks of 256 threads"));
  EXPECT_THAT(kept("add_200_.s"), HasSubstr("s_endpgm"));
}

TEST_F(ExplainGpu, ReportsTheKernelsOfAHostFunctionAndOfAPlugin) {
  const Ended launched = explain_kernel("cuda", "source: k.cu, entry: launch");
  EXPECT_THAT(launched.out, ContainsRegex("Kernel add<100>, for sm_90.*25% at most"))
      << launched.err;
  const Ended portable =
      explain(briefly(sums("portable")), {"--backend", "cuda", "--target", "sm_80"});
  EXPECT_THAT(portable.out, ContainsRegex("for sm_80.*occupancy +100% in blocks")) << portable.err;
}

TEST_F(ExplainGpu, FailsWithTheCompilersErrors) {
  const Ended ended = explain_kernel("cuda", "source: k.cu, entry: add<0>, grid: 1, block: 32");
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, HasSubstr("nvrtc cannot compile"));
  EXPECT_EQ(explain_kernel("cuda", "source: k.cu, entry: launch", {"--target", "gfx90a"}).status,
            2);
}

TEST_F(ExplainGpu, MeasuresTheKernelTooWhereThereIsADevice) {
  scratch_.write("lib/libcuda.so.1", read_file(build_folder() + "/tests/stand_ins/mock_driver.so"));
  // The stand-in runs no kernel, so there is no answer to check.
  const Ended ended = explain_kernel("cuda", "source: k.cu, entry: add<100>, grid: 1, block: 256",
                                     {"--device", "0", "--set", "verify=false", "--set",
                                      "measure.timer=wall", "--set", "measure.cache=warm"},
                                     {"LD_LIBRARY_PATH=" + scratch_.path("lib")});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, HasSubstr("The answer was not checked"));
  EXPECT_THAT(ended.out, HasSubstr("its largest launch has 1 block for"));
  EXPECT_THAT(ended.out, HasSubstr("in blocks of 256 threads, limited by registers"));
}

}  // namespace
}  // namespace assay::test
