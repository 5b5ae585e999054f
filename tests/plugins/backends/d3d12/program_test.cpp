// The backend as the program uses it, with runtimes and drivers that are missing or fail.
#include "tests/support/program.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "hlsl_device.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

Ended assay_with(Words environment, const Words& arguments) {
  environment.insert(environment.begin(), "ASSAY_D3D12_RUNTIME=vkd3d");
  return Program({.command = assay_command(arguments), .environment = environment}).wait();
}

Words with_fault(const std::string& fault) {
  return {"VK_DRIVER_FILES=" FAULTY_VULKAN, "VULKAN_FAULT=" + fault};
}

Ended list_d3d12(const Words& environment) {
  return assay_with(environment, {"list", "devices", "--backend", "d3d12", "--format", "json"});
}

/// Each solution is a name, and a grid for the kernel of the same name in `entries`.
Ended run_sums(
    const Words& environment, const std::vector<std::pair<std::string, int>>& solutions,
    const std::string& settings = "warmup: {min_time: 0s}\nmeasure: {rounds: 1, iterations: 2}\n") {
  const Scratch folder;
  folder.write("sums.hlsl", R"(
    StructuredBuffer<float> a, b;
    RWStructuredBuffer<float> c;
    [numthreads(64, 1, 1)] void before(uint i : SV_DispatchThreadID) { c[i] = a[i] + b[i]; }
    [numthreads(64, 1, 1)] void faults(uint i : SV_DispatchThreadID) { c[i] = b[i] + a[i]; }
    [numthreads(64, 1, 1)] void after(uint i : SV_DispatchThreadID) { c[i] = a[i] - -b[i]; }
    [numthreads(64, 1, 1)] void mistaken(uint i : SV_DispatchThreadID) { c[i] = a[i]; }
    [numthreads(64, 1, 1)] void fenced(uint i : SV_DispatchThreadID) {
      c[i] = a[i];
      DeviceMemoryBarrier();
      c[i] += b[i];
    })");
  std::string suite = settings +
                      "backends: d3d12\nceilings: false\n"
                      "benchmarks:\n- workload: vector_add\n  params: {n: 64}\n  solutions:\n";
  for (const auto& [name, grid] : solutions) {
    suite += fmt::format(
        "  - {{name: {0}, entry: {0}, source: sums.hlsl, args: [a, b, c], grid: [{1}], block: "
        "[64]}}\n",
        name, grid);
  }
  return assay_with(environment, {"run", folder.write("suite.yaml", suite), "--format", "json"});
}

TEST(D3d12Program, PassesPluginCheck) {
  const Ended ended = assay_with({}, {"plugin", "check", D3D12_PLUGIN});
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.err, HasSubstr("0 failed, 0 skipped"));
}

TEST(D3d12Program, RunsTheExampleUnderItsAlias) {
  const std::string suite = SOURCE_FOLDER "/examples/shaders/directcompute.yaml";
  const Ended ended = assay_with(
      {}, {"run", suite, "--filter", "*TILE=8*", "--backend", "directcompute", "--format", "json",
           "--set", "ceilings=false", "--set", "measure={rounds: 1, iterations: 2}"});
  const Value result = ended.result("tiled");
  EXPECT_EQ(result["status"].text(), "ok") << ended.out;
  EXPECT_THAT(ended.out, HasSubstr("\"timestamps\""));
}

TEST(D3d12Program, TimesNoKnobThatTheShaderDefinesAgain) {
  HlslDevice device;
  const Value knobs = Value::Map{{"TILE", 8}};
  const std::string shader = with_x("x[0] = TILE;");
  EXPECT_OUTCOME(device.compile("#define TILE 4\n" + shader, knobs), "failed",
                 "mine.hlsl defines TILE again");
  EXPECT_OUTCOME(device.compile("#ifndef TILE\n#define TILE 4\n#endif\n" + shader, knobs), "ok",
                 "");
}

TEST(D3d12Program, NeverTimesAPipelinesFirstDispatch) {
  const Value result =
      run_sums(with_fault("first"), {{"before", 1}},
               "verify: false\nwarmup: {iterations: 0, min_time: 0}\n"
               "measure: {rounds: 1, iterations: 2, batch: 1, timer: timestamps}\n")
          .result("before");
  EXPECT_EQ(result["status"].text(), "ok") << result["message"].otherwise("").text();
}

TEST(D3d12Program, FailsOnlyTheCaseThatLosesTheDevice) {
  const Ended ended =
      run_sums(with_fault("seven"), {{"before", 1}, {"faults", 7}, {"after", 1}, {"mistaken", 1}});
  EXPECT_EQ(ended.result("before")["status"].text(), "ok") << ended.out;
  EXPECT_EQ(ended.result("faults")["status"].text(), "failed");
  EXPECT_THAT(ended.result("faults")["message"].text(),
              HasSubstr("waiting for the device: the device was lost"));
  EXPECT_EQ(ended.result("after")["status"].text(), "ok");
  EXPECT_EQ(ended.result("mistaken")["status"].text(), "wrong");
}

TEST(D3d12Program, NoticesADeviceThatIsLostAtASubmission) {
  const auto lose = [] {
    setenv("VK_DRIVER_FILES", FAULTY_VULKAN, 1);
    HlslDevice device;
    assay_buffer* buffer = device.allocate(4);
    setenv("VULKAN_FAULT", "submit", 1);
    std::fputs(outcome_of([&] { device.read(buffer, 1); }).c_str(), stderr);
    unsetenv("VULKAN_FAULT");
    std::fputs(outcome_of([&] { device.read(buffer, 1); }).c_str(), stderr);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A process chooses its driver once.
  EXPECT_EXIT((lose(), std::exit(0)), testing::ExitedWithCode(0),
              "failed: submitting work: the device was lost.*failed: .* the device was lost");
}

TEST(D3d12Program, SkipsACaseThatHasNoRoom) {
  const Value result = run_sums(with_fault("memory"), {{"before", 1}}).result("before");
  EXPECT_EQ(result["status"].text(), "skipped");
  EXPECT_THAT(result["message"].text(), HasSubstr("out of memory"));
}

TEST(D3d12Program, DoesNotTrustAClockThatDoesNotKeepTime) {
  const Ended ended = run_sums(with_fault("clock"), {{"before", 1}});
  EXPECT_EQ(ended.result("before")["status"].text(), "ok");
  EXPECT_THAT(ended.out, HasSubstr("the device's clock counted"));
}

TEST(D3d12Program, StatesTheUuidAndAddressOfACard) {
  const Value facts = list_d3d12(with_fault("card")).json().list().at(0);
  EXPECT_EQ(facts["kind"].text(), "gpu");
  EXPECT_EQ(facts["uuid"].text(), "a7a7a7a7-a7a7-a7a7-a7a7-a7a7a7a7a7a7");
  EXPECT_EQ(facts["pci"].text(), "0001:3b:02.3");
}

TEST(D3d12Program, RefusesOnACardTheBarrierThatAnOldVkd3dLeavesOut) {
  const Ended ended = run_sums(with_fault("card"), {{"before", 1}, {"fenced", 1}});
  const std::string runtime = ended.json()["run"]["devices"].list().at(0)["runtime"].text();
  const bool is_old = runtime.starts_with("vkd3d 1.") || runtime == "vkd3d 2.0";
  EXPECT_EQ(ended.result("before")["status"].text(), "ok");
  EXPECT_EQ(ended.result("fenced")["status"].text(), is_old ? "skipped" : "ok");
}

TEST(D3d12Program, SaysWhatIsMissing) {
  const auto said = [](const Words& environment) {
    const Ended ended =
        assay_with(environment, {"run", "--workload", "transfer", "--backend", "d3d12"});
    return ended.out + ended.err;
  };
  EXPECT_THAT(said({"VK_DRIVER_FILES=/nonexistent.json"}), HasSubstr("finds no Vulkan driver"));
  EXPECT_THAT(said({"ASSAY_D3D12_COMPILER=/nonexistent"}), HasSubstr("install-vkd3d-compiler"));
  const Scratch folder;
  const std::string old = folder.write(
      "old", "#!/bin/sh\necho 'vkd3d shader compiler version 1.2 using vkd3d-shader 1.2'");
  chmod(old.c_str(), 0700);
  EXPECT_THAT(said({"ASSAY_D3D12_COMPILER=" + old}), HasSubstr("vkd3d-compiler 2.1 or later"));
}

const Words in_wsl{"ASSAY_D3D12_RUNTIME=wsl", "LD_LIBRARY_PATH=" STAND_IN_WSL,
                   "ASSAY_D3D12_COMPILER=" STAND_IN_DXC};

TEST(D3d12Program, SkipsWhatWindowsWouldMoveToTheHostsMemory) {
  const Ended ended = assay_with(
      in_wsl, {"run", "--workload", "transfer", "--backend", "d3d12", "--param", "bytes=400MiB",
               "--param", "direction=d2d", "--set", "ceilings=false", "--format", "json"});
  // The budget, less what is in use and what a cold cache takes.
  EXPECT_THAT(ended.result("portable")["message"].text(), HasSubstr("(700 MiB) free")) << ended.err;
  EXPECT_EQ(ended.result("portable")["status"].text(), "skipped");
}

TEST(D3d12Program, ListsTheAdaptersOfAStandInForWsl) {
  const Value::List devices = list_d3d12(in_wsl).json().list();
  ASSERT_EQ(devices.size(), 1);
  const Value& facts = devices[0];
  EXPECT_EQ(facts["name"].text(), "Stand-in GPU");
  EXPECT_EQ(facts["kind"].text(), "gpu");
  EXPECT_EQ(facts["vendor"].text(), "NVIDIA");
  EXPECT_EQ(facts["driver"].text(), "32.0.15.6094");
  EXPECT_EQ(facts["memory_bytes"].count(), 8ULL << 30U);
  EXPECT_EQ(facts["wave_size"].count(), 32);
  EXPECT_TRUE(facts["f16"].flag());
  EXPECT_FALSE(facts["f64"].flag());
}

}  // namespace
}  // namespace assay::test
