// What the backends make of a driver that is missing, broken or of a known kind.
#include <cstdlib>
#include <fstream>
#include <set>

#include <cuda.h>
#include <dirent.h>

#include "card.hpp"
#include "cuda/peak_rates.hpp"
#include "platform.hpp"
#include "tests/plugins/backends/pcie/bus.hpp"
#include "tests/support/printing.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

void list_cuda() { devices_of("cuda"); }

TEST(CudaDriver, IsUnavailableWhereItIsNotInstalled) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) GTEST_SKIP() << "this machine has a driver";
  EXPECT_THAT(list_cuda, Refuses<Unavailable>("libcuda.so.1 is not installed; install NVIDIA's"));
  EXPECT_THAT([] { Card card("cuda"); }, Refuses<Unavailable>("libcuda.so.1"));
}

TEST(CudaDriver, IsUnavailableWhereItIsTheToolkitsStub) {
  // This also shows that NVIDIA's library has every symbol that the backend asks for.
  ASSERT_NE(dlopen(ASSAY_CUDA_STUB, RTLD_NOW), nullptr) << dlerror();
  EXPECT_THAT(list_cuda, Refuses<Unavailable>("is the toolkit's stub"));
}

TEST(CudaDriver, IsUnavailableWithNoDeviceOrWhenBrokenOrOld) {
  MockDriver& mock = use_mock_driver();
  mock.start_result = CUDA_ERROR_NO_DEVICE;
  EXPECT_THAT(list_cuda, Refuses<Unavailable>("shows no device"));
  mock.start_result = CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
  EXPECT_THAT(list_cuda, Refuses<Unavailable>("does not start: CUDA error 803"));
  mock.start_result = CUDA_SUCCESS;
  mock.version = 11080;
  EXPECT_THAT(list_cuda, Refuses<Unavailable>("older than CUDA 12"));
}

TEST(CudaDriver, GivesFactsWithoutCreatingAContext) {
  const MockDriver& mock = use_mock_driver();
  const Value::List devices = devices_of("cuda");
  EXPECT_EQ(mock.contexts_made, 0);
  EXPECT_EQ(devices.at(0)["uuid"].text(), "00112233-4455-6677-8899-aabbccddeeff");
  EXPECT_EQ(devices.at(1)["pci"].text(), "0000:3c:00.0");
  EXPECT_EQ(devices.at(0)["driver"].text(), "CUDA 13.0");
  EXPECT_EQ(devices.at(0)["compute_capability"].text(), "9.0");
  // NVIDIA's datasheets: an H200 has 4.8 TB/s and 67 TFLOP/s; an A100 1,555 GB/s, 19.5 and 312.
  EXPECT_NEAR(devices.at(0)["peak_gbps"].real(), 4800, 50);
  EXPECT_NEAR(devices.at(0)["peak_gflops_f32"].real(), 67'000, 500);
  EXPECT_NEAR(devices.at(2)["peak_gbps"].real(), 1555, 1);
  EXPECT_NEAR(devices.at(2)["peak_gflops_f64"].real(), 19'500, 50);
  EXPECT_NEAR(devices.at(2)["peak_gflops_bf16"].real(), 312'000, 500);
  EXPECT_FALSE(devices.at(3).has("peak_gflops_f32"));
}

TEST(CudaDriver, StatesTheTensorRatesOfCardsOnWhichPeakFallsShort) {
  const auto bf16 = [](const char* name, int capability, int multiprocessors, int clock_khz) {
    Value facts;
    cuda::add_peak_rates({name, capability, multiprocessors, clock_khz, 0, 0, 0, false}, facts);
    return facts["peak_gflops_bf16"].otherwise(0).real();
  };
  // The datasheets have 989 and 2,250 TFLOP/s, dense.
  EXPECT_NEAR(bf16("NVIDIA H800", 90, 132, 1'830'000), 989'000, 1000);
  EXPECT_NEAR(bf16("NVIDIA B200", 100, 148, 1'856'000), 2'250'000, 1000);
  EXPECT_EQ(bf16("NVIDIA H20", 90, 78, 1'980'000), 0);
}

/// The program's results on the stand-ins, with the third card and then the first made visible.
Value run_with_two_visible(const std::string& backend, const std::string& variable) {
  use_mock_driver();
  const Scratch libraries;
  for (const auto& [name, soname] : {std::pair{"mock_driver", "libcuda.so.1"},
                                     {"hip_on_cuda", "libamdhip64.so.7"},
                                     {"mock_nvml", "libnvidia-ml.so.1"}}) {
    const std::string file = build_folder() + "/tests/stand_ins/" + name + ".so";
    EXPECT_EQ(symlink(file.c_str(), libraries.path(soname).c_str()), 0);
  }
  const char* folders = std::getenv("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH", (libraries.path() + ":" + (folders != nullptr ? folders : "")).c_str(),
         1);
  setenv(variable.c_str(), "2,0", 1);
  const Ended ended = run_assay({"run", "-", "--backend", backend, "--format", "json"}, R"(
ceilings: false
warmup: {iterations: 0, min_time: 0}
measure: {iterations: 1, min_time: 60ms, timer: wall, cache: warm}
benchmarks: [{workload: transfer, params: {bytes: 64, direction: d2d}}])");
  EXPECT_EQ(ended.status, 0) << ended.err;
  return ended.json();
}

TEST(VisibleDevices, AreTheOnlyOnesMeasuredAndEachKeepsItsOwnLinkAndSensors) {
  for (const std::string variable :
       {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
    SCOPED_TRACE(variable);
    const bool is_cuda = variable.starts_with("CUDA");
    const std::string first_card = "0000:3b:00.0";  // The one that the mock NVML has.
    const Bus bus;
    bus.plug({{"slot", "0x8086", "16.0 GT/s", "8"},
              {first_card, is_cuda ? "0x10de" : "0x1002", "32.0 GT/s", "8"}});
    if (!is_cuda) bus.put(first_card, "uevent", "DRIVER=amdgpu");
    bus.put(first_card, "hwmon/hwmon0/temp1_input", "47000");

    const Value document = run_with_two_visible(is_cuda ? "cuda" : "hip", variable);
    const Value::List& devices = document["run"]["devices"].list();
    const Value::List& results = document["results"].list();
    ASSERT_EQ(results.size(), 2);
    EXPECT_EQ(devices.at(0)["pci"], "0000:3d:00.0");
    EXPECT_FALSE(devices.at(0).has("pcie_gen"));
    EXPECT_FALSE(results[0]["sensors"].has("temperature_c"));
    EXPECT_EQ(devices.at(1)["uuid"], "00112233-4455-6677-8899-aabbccddeeff");
    EXPECT_EQ(devices.at(1)["pcie_gen"], 4);
    EXPECT_EQ(devices.at(1)["pcie_width"], 8);
    EXPECT_EQ(results[1]["sensors"]["temperature_c"]["max"].real(), is_cuda ? 61 : 47);
  }
}

TEST(CudaDriver, StatesNoTensorRateForAProductThatOnlyResemblesAKnownOne) {
  const auto f16 = [](std::string_view name, int capability) {
    Value facts;  // 1,000 multiprocessors at 1 MHz, so GFLOP/s are FLOP a clock on each.
    cuda::add_peak_rates({name, capability, 1000, 1000, 1, 1, 2, false}, facts);
    return facts["peak_gflops_f16"].otherwise(0).real();
  };
  EXPECT_EQ(f16("Tesla T4", 75), 1024);
  EXPECT_EQ(f16("NVIDIA T400", 75), 0);
  EXPECT_EQ(f16("NVIDIA RTX A1000", 86), 0);
  EXPECT_EQ(f16("NVIDIA H20", 90), 0);
}

TEST(CudaDriver, RefusesDevicesAndPeersThatItLacks) {
  const MockDriver& mock = use_mock_driver();
  EXPECT_THAT([] { Card card("cuda", 4); }, Refuses<Unavailable>("no device 4"));
  Card card("cuda");
  EXPECT_THAT([&] { card.allocate(8, ASSAY_PLACE_PEER, 2); }, Refuses<Unsupported>("cannot reach"));
  EXPECT_THAT([&] { card.allocate(8, ASSAY_PLACE_PEER, 0); }, Refuses<Invalid>("its own peer"));
  EXPECT_THROW(card.allocate(2 * MockDriver::memory_bytes, ASSAY_PLACE_PEER, 1), Unsupported);
  card.launch(card.compile(), card.allocate(256), 0);
  EXPECT_EQ(mock.misuses, 0);
}

TEST(CudaDriver, ReportsAKernelsFaultAndStillReleasesEverything) {
  const MockDriver& mock = use_mock_driver();
  {
    Card card("cuda");
    assay_kernel* kernel = card.compile();
    assay_buffer* small = card.allocate(4);
    EXPECT_THROW(card.time("events", [&] { card.launch(kernel, small, 0); }), Failed);
    EXPECT_THAT([&] { card.sync(); }, Refuses<Failed>("CUDA_ERROR_ILLEGAL_ADDRESS"));
  }
  EXPECT_EQ(mock.live_handles, 0);
}

TEST(CudaDriver, TellsCodeThatItCannotLoadFromAFaultOfTheDevice) {
  MockDriver& mock = use_mock_driver();
  Card card("cuda");
  mock.load_result = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  EXPECT_THAT([&] { card.compile(); }, Refuses<Unavailable>("update NVIDIA's driver"));
  mock.load_result = CUDA_ERROR_NO_BINARY_FOR_GPU;
  EXPECT_THAT([&] { card.compile(); }, Refuses<Unavailable>("this card's architecture"));
  mock.load_result = CUDA_ERROR_ECC_UNCORRECTABLE;
  EXPECT_THAT([&] { card.compile(); }, Refuses<Failed>("loading the compiled code"));
}

TEST(CudaDriver, PinsOnlyASmallBufferForALargeWrite) {
  const MockDriver& mock = use_mock_driver();
  Card card("cuda");
  card.write(card.allocate(32 << 20), 0, std::string(32 << 20, 'x'));
  EXPECT_EQ(mock.pinned_bytes, 2 << 20);
}

TEST(Nvrtc, MakesMachineCodeForAKnownCardAndPtxForANewerOne) {
  const MockDriver& mock = use_mock_driver();
  Card("cuda", 0).compile(std::string("#include <cuda_fp16.h>\n") + counting);
  EXPECT_THAT(mock.last_code, StartsWith("\177ELF"));
  Card("cuda", 3).compile();
  EXPECT_THAT(mock.last_code, HasSubstr(".entry"));
  Card("cuda", 0).compile(counting, "count_from<int>", {}, {"-arch=compute_90a"});
  EXPECT_THAT(mock.last_code, HasSubstr(".target sm_90a"));
}

/// A cache of the test's own. A store replaces a file, so a hit is what leaves the inodes alone.
class NvrtcCache : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    use_mock_driver();
  }
  void TearDown() override { EXPECT_EQ(std::system(("rm -r '" + folder + "'").c_str()), 0); }

  bool stored_something() {
    const size_t before = files.size();
    DIR* listing = opendir((folder + "/assay/compiled").c_str());
    if (listing == nullptr) return false;
    while (const dirent* file = readdir(listing)) files.emplace(file->d_name, file->d_ino);
    closedir(listing);
    return files.size() > before;
  }

  std::string folder = testing::TempDir() + "assay-cache-XXXXXX";
  std::set<std::pair<std::string, ino_t>> files;
};

TEST_F(NvrtcCache, HitsOnlyWhenSourceEntryDefinesFlagsAndTargetAreTheSame) {
  const char* entry = "count_from<unsigned>";
  const std::vector<std::function<void()>> variants{
      [&] { Card("cuda").compile(); },
      [&] { Card("cuda", 2).compile(); },
      [&] { Card("cuda").compile(std::string(counting) + " "); },
      [&] { Card("cuda").compile(counting, "count_from<int>"); },
      [&] {
        Card("cuda").compile(counting, entry, Value::Map{{"N", 1}});
      },
      [&] { Card("cuda").compile(counting, entry, {}, {"--use_fast_math"}); }};
  for (const bool first_time : {true, false}) {
    for (const auto& compile : variants) {
      compile();
      EXPECT_EQ(stored_something(), first_time) << "variant " << &compile - variants.data();
    }
  }
}

TEST_F(NvrtcCache, NeverHidesAChangeToAnIncludedFile) {
  Card card("cuda");
  const std::string search = "-I" + folder;
  const std::vector<std::function<void()>> ways{
      [&] { card.compile("#include <k.h>", "k", {}, {search.c_str()}); },
      [&] { card.compile(" #  include \"" + folder + "/k.h\"", "k"); }};
  for (const auto& compile : ways) {
    std::ofstream(folder + "/k.h") << "__global__ void k() {}";
    EXPECT_NO_THROW(compile());
    std::ofstream(folder + "/k.h") << "#error changed";
    EXPECT_THAT(compile, Refuses<Failed>("changed"));
  }
}

TEST(HipRuntime, IsUnavailableWithNoDevice) {
  if (access("/dev/kfd", F_OK) == 0) GTEST_SKIP() << "this machine has an AMD GPU";
  // ROCm is installed for the tests, so this also shows that it has every symbol asked for.
  EXPECT_THAT([] { devices_of("hip"); }, Refuses<Unavailable>("shows no device"));
}

TEST(HipRuntime, StatesTheKernelDriversVersionBeforeItsOwn) {
  use_mock_driver();
  open_stand_in("hip_on_cuda");
  const Scratch root;
  setenv("ASSAY_SYSTEM_ROOT", root.path().c_str(), 1);
  EXPECT_EQ(devices_of("hip").at(0)["driver"], "HIP 7.1.2");
  root.write("proc/sys/kernel/osrelease", "6.8.0-45-generic\n");
  EXPECT_EQ(devices_of("hip").at(0)["driver"], "Linux 6.8.0-45-generic (HIP 7.1.2)");
  root.write("sys/module/amdgpu/version", "6.12.12\n");
  EXPECT_EQ(devices_of("hip").at(0)["driver"], "6.12.12 (HIP 7.1.2)");
}

TEST(HipRuntime, FindsTheTargetWithoutKnowingTheLayoutAndStatesNoRates) {
  use_mock_driver();
  open_stand_in("hip_on_cuda");
  const Value facts = devices_of("hip").at(0);
  EXPECT_EQ(facts["architecture"].text(), "gfx90a");
  EXPECT_EQ(facts["compute_units"].count(), 132U);
  EXPECT_EQ(facts["wave_size"].count(), 32U);
  EXPECT_EQ(facts["simds_per_unit"].count(), 4U);
  EXPECT_EQ(facts["cache_bytes"].count(), MockDriver::cache_bytes);
  EXPECT_FALSE(facts.has("peak_gbps"));

  Card card("hip");
  EXPECT_THAT(
      [&] {
        card.launch(card.compile(), card.allocate(4), 0, {.grid = {1 << 26, 1, 1}});
      },
      Refuses<Unsupported>("threads in x is over the limit of 4294967295"));
}

}  // namespace
}  // namespace assay::test
