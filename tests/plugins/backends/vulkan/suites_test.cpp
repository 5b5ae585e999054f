// Users' shaders, through the real program.
#include "lavapipe.hpp"
#include "tests/plugins/solutions/own_kernel/desk.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

class VulkanSuite : public testing::Test {
 protected:
  VulkanSuite() { use_validated_lavapipe(); }

  static std::string example(const std::string& name) {
    return read_file(SOURCE_FOLDER "/examples/shaders/" + name);
  }

  static std::string glslc() { return "'" + build_folder() + "/lib/assay/shaderc/bin/glslc'"; }

  /// As Visual Studio saves it.
  static std::string from_windows(const std::string& text) {
    return "\xef\xbb\xbf" + join(split(text, '\n'), "\r\n");
  }

  static std::string adding(const std::string& name, const std::string& keys,
                            const std::string& args = "a, b, c, 'u32:n'") {
    return join({"name: " + name, keys, "args: [" + args + "]", "block: 64"});
  }

  Ended run(const Words& solutions) const {
    return desk_.assay(
        {"run", "--format", "json", "--log-level", "verbose", "--set", "measure.rounds=1"},
        solutions);
  }

  Desk desk_{"backends: vulkan"};
};

TEST_F(VulkanSuite, ThePluginPassesItsCheck) {
  const Ended ended =
      run_assay({"plugin", "check", build_folder() + "/lib/assay/plugins/vulkan.so"});
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
  EXPECT_THAT(ended.err, HasSubstr("0 failed, 0 skipped"));
}

TEST_F(VulkanSuite, EachLanguageRunsAndItsArgumentsAreChecked) {
  desk_.write("k.comp", from_windows(example("add.comp")));
  desk_.write("k.hlsl", from_windows(example("add.hlsl")));
  desk_.shell(glslc() + " -O " SOURCE_FOLDER
                        "/examples/shaders/add.comp -o k.spv && head -c 200 k.spv > cut.spv");
  desk_.write("text.spv", "; SPIR-V\n");
  const std::string four = ", grid: 4, knobs: {PER_THREAD: 4}";
  EXPECT_THAT(outcomes(run({
                  adding("s0", "source: k.comp" + four),
                  adding("s1", "source: k.hlsl, entry: CSMain, grid: 16, knobs: {BLOCK: 64}"),
                  adding("s2", "source: k.spv, grid: 4, knobs: {constant_id_1: 4}"),
                  adding("s3", "source: k.comp, grid: 4"),
                  adding("s4", "source: k.comp" + four, "a, b, c, 'f32:n'"),
                  adding("s5", "source: k.comp" + four, "a, b, 'u32:n'"),
                  adding("s6", "source: cut.spv" + four),
                  adding("s7", "source: text.spv" + four),
                  adding("s8", "source: k.hlsl, grid: 16, knobs: {BLOCK: 64}"),
              })),
              ElementsAre("ok", "ok", "ok", Is("wrong"), Is("failed", "the parameter n of main"),
                          Is("failed", "main takes 4 arguments (a, b, c, n)"),
                          Is("failed", "cut.spv is not valid SPIR-V"),
                          Is("failed", "text.spv is not a whole SPIR-V binary"),
                          Is("failed", "k.hlsl has no function main")));
}

TEST_F(VulkanSuite, AKnobThatCannotReachAStrippedConstantIsNotPassedOver) {
  desk_.write("k.comp", example("add.comp"));
  desk_.shell(glslc() + " -O k.comp -o k.spv");
  const Ended ended = run({adding("mine", "source: k.spv, grid: 16, knobs: {PER_THREAD: 4}")});
  EXPECT_THAT(ended.out, HasSubstr("no knob sets them; call the knobs constant_id_1"));
}

TEST_F(VulkanSuite, AnEditedHeaderIsSeenAndANewConstantIsNoCompile) {
  desk_.write("shaders/k.comp", R"(#version 450
    #extension GL_GOOGLE_include_directive : require
    #include "outer.glsl"
    void main() { uint i = gl_GlobalInvocationID.x; if (i < n) c[i] = a[i] + b[i] + OFF * SCALE; })");
  desk_.write("shaders/outer.glsl", from_windows(R"(#include "deep\inner.glsl"
    layout(local_size_x = 64) in;
    layout(constant_id = 0) const float SCALE = 0;
    layout(binding = 0) readonly buffer A { float a[]; };
    layout(binding = 1) readonly buffer B { float b[]; };
    layout(binding = 2) writeonly buffer C { float c[]; };
    layout(push_constant) uniform Scalars { uint n; };)"));
  desk_.write("my headers/deep/inner.glsl", "#define OFF 0");
  const auto scaled_by = [&](const std::string& scale) {
    return run({adding("mine",
                       "source: shaders/k.comp, include: [my headers], grid: 16, "
                       "knobs: {SCALE: " +
                           scale + "}")});
  };
  EXPECT_TRUE(has_compiled(scaled_by("1"), "k.comp"));
  const Ended again = scaled_by("2");
  EXPECT_THAT(outcomes(again), ElementsAre("ok"));
  EXPECT_FALSE(has_compiled(again, "k.comp"));
  desk_.write("my headers/deep/inner.glsl", "#define OFF 1");
  EXPECT_THAT(outcomes(scaled_by("2")), ElementsAre(Is("wrong")));
}

TEST_F(VulkanSuite, HlslMayHaveHeadersAsAGameHasThemAndNoRegisters) {
  desk_.write("inc/Common.hlsli", from_windows("#pragma once\nstruct Sizes { uint n; };\nFAULT"));
  desk_.write("k.hlsl", R"(
    #include "inc\Common.hlsli"
    #include "inc/../inc/Common.hlsli"
    StructuredBuffer<float> a;
    StructuredBuffer<float> unused;
    StructuredBuffer<float> b;
    RWStructuredBuffer<float> c;
    ConstantBuffer<Sizes> sizes;
    [numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
      if (id.x < sizes.n) c[id.x] = b[id.x] + a[id.x];
    })");
  const std::string keys = "source: k.hlsl, grid: 16, flags: ";

  EXPECT_THAT(outcomes(run({adding("s0", keys + "[-DFAULT=]"),
                            adding("s1", keys + "['-DFAULT=static float x = oops;']")})),
              ElementsAre("ok", Is("failed", "\ninc/Common.hlsli:3: error: 'oops'")));
}

TEST_F(VulkanSuite, AHeaderInUtf16IsNamedAsTheCause) {
  desk_.write("wide.hlsli", std::string("\xff\xfe/\0/\0", 6));
  desk_.write("k.hlsl", "#include \"wide.hlsli\"\n" + example("add.hlsl"));
  EXPECT_THAT(outcomes(run(
                  {adding("mine", "source: k.hlsl, entry: CSMain, grid: 16, knobs: {BLOCK: 64}")})),
              ElementsAre(AllOf(Is("failed", "wide.hlsli:1"), HasSubstr("save it as UTF"))));
}

TEST_F(VulkanSuite, APipelinesFirstDispatchIsNeverTimed) {
  desk_.write("k.comp", example("add.comp"));
  desk_.environment.insert(desk_.environment.end(),
                           {"VK_DRIVER_FILES=" FAULTY_VULKAN, "VULKAN_FAULT=first"});
  // The desk has no warm-up. The second round has a worker of its own, and the flush a pipeline.
  const Ended ended = desk_.assay(
      {"run", "--format", "json", "--set", "verify=false", "--set", "measure.rounds=2", "--set",
       "measure.iterations=2", "--set", "measure.cache=cold", "--set", "measure.timer=timestamps"},
      {adding("mine", "source: k.comp, grid: 4, knobs: {PER_THREAD: 4}")});
  EXPECT_THAT(outcomes(ended), ElementsAre("ok"));
}

TEST_F(VulkanSuite, ExplainKeepsTheSpirvWithTheKnobsInIt) {
  desk_.write("k.comp", example("add.comp"));
  const Ended ended =
      desk_.assay({"explain", "--set", "measure.rounds=1", "--out", desk_.path("why")},
                  {adding("mine", "source: k.comp, grid: 4, knobs: {PER_THREAD: 4}")});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(desk_.shell("find why -name '*.spvasm' -exec cat {} +").out,
              HasSubstr("%PER_THREAD = OpSpecConstant %uint 4"));
}

TEST_F(VulkanSuite, ALostDeviceFailsOneCase) {
  desk_.write("k.comp", example("add.comp"));
  desk_.environment.insert(desk_.environment.end(),
                           {"VK_DRIVER_FILES=" FAULTY_VULKAN, "VULKAN_FAULT=seven"});
  const std::string keys = "source: k.comp, knobs: {PER_THREAD: 4}, grid: ";
  const Ended ended =
      run({adding("s0", keys + "6"), adding("s1", keys + "7"), adding("s2", keys + "8")});
  EXPECT_EQ(outcome(ended.result("s0")), "ok");
  EXPECT_THAT(outcome(ended.result("s1")), Is("failed", "the device was lost"));
  EXPECT_EQ(outcome(ended.result("s2")), "ok");
}

TEST_F(VulkanSuite, TheExampleIsAValidSuite) {
  const Ended ended = run_assay({"validate", SOURCE_FOLDER "/examples/shaders/add.yaml"});
  EXPECT_EQ(ended.status, 0) << ended.err;
}

}  // namespace
}  // namespace assay::test
