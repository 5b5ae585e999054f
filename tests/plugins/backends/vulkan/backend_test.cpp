// The backend on lavapipe, where a message of the validation layers is a failure.
#include <numeric>

#include <gmock/gmock.h>

#include <assay/abilities/flush.h>
#include <assay/abilities/memory.h>
#include <assay/dtype.hpp>

#include "shader_device.hpp"

namespace assay::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Vulkan, AValidationMessageIsAFailure) {
  ShaderDevice device;
  // An array of no elements is invalid, and the backend does not check for that itself.
  assay_kernel* kernel = device.glsl(out_buffer + R"(
    layout(constant_id = 0) const int SIZE = 1;
    void main() { uint own[SIZE]; own[o[0]] = 1; o[0] = own[o[1]]; })",
                                     Value::Map{{"SIZE", 0}});
  EXPECT_THAT(outcome_of([&] { device.run(kernel, 2); }),
              StartsWith("failed: Vulkan's validation: "));
}

TEST(Vulkan, EachLaunchSeesTheOneBeforeInABatchOfSeveralSubmissions) {
  ShaderDevice device;
  assay_kernel* count = device.glsl(counting_shader);
  const assay_argument word = device.holding<uint32_t>({0});
  for (int launches = 0; launches < 4200; ++launches) device.launch(count, {word});
  EXPECT_THAT(device.read(word.buffer, 1), ElementsAre(4200));
}

TEST(Vulkan, WhatRecordedWorkUsesMayBeReleased) {
  ShaderDevice device;
  assay_kernel* copy = device.glsl(out_buffer + R"(
    layout(binding = 1) readonly buffer In { uint i; };
    void main() { o[0] += i; })");
  const assay_argument sum = device.holding<uint32_t>({0});
  for (const uint32_t term : {1U, 20U, 300U}) {
    const assay_argument input = device.holding<uint32_t>({term});
    device.launch(copy, {sum, input});
    device.release(input.buffer);
  }
  EXPECT_THAT(device.read(sum.buffer, 1), ElementsAre(321));
}

TEST(Vulkan, CopiesLongerThanItsStagingBufferAreWhole) {
  ShaderDevice device;
  std::vector<uint32_t> words((16U << 18U) + 5);
  for (uint32_t at = 0; at < words.size(); at += 1021) words[at] = at;
  words.back() = 77;
  assay_buffer* buffer = device.allocate(4 * words.size() + 3);
  device.write(buffer, 3, words);
  EXPECT_TRUE(device.read(buffer, words.size(), 3) == words);
}

TEST(Vulkan, ScalarsFillPushConstantsOfMixedTypesAndThenUniformBuffers) {
  ShaderDevice device;
  assay_kernel* kernel = device.glsl(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(set = 2, binding = 9) buffer Out { float o[]; };
    struct Pair { int8_t small; double wide; };
    layout(binding = 1) uniform Late { float spaced[2]; layout(row_major) mat2 m; };
    layout(push_constant) uniform P { float16_t h; Pair pair; layout(offset = 32) uvec2 v; } p;
    void main() {
      o[0] = p.h; o[1] = p.pair.small; o[2] = float(p.pair.wide); o[3] = p.v.x; o[4] = p.v.y;
      o[5] = spaced[0]; o[6] = spaced[1]; o[7] = m[0][0]; o[8] = m[0][1]; o[9] = m[1][0];
      o[10] = m[1][1];
    })");
  constexpr uint16_t half_of_one = 0x3c00;
  EXPECT_THAT(device.run<float>(
                  kernel, 11, 1,
                  {scalar(half_of_one), scalar(int8_t{-2}), scalar(3.0), scalar(4U), scalar(5U),
                   scalar(6.F), scalar(7.F), scalar(8.F), scalar(9.F), scalar(10.F), scalar(11.F)}),
              ElementsAre(1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST(Vulkan, BlocksThatShareABindingShareAnArgumentAndAnUnusedOneTakesOne) {
  ShaderDevice device;
  const std::string text = "#version 450\n" + out_buffer + R"(
    layout(binding = 5) readonly buffer Words { uint words[]; };
    layout(binding = 5) readonly buffer Pairs { uvec2 pairs[]; };
    layout(binding = 3) buffer Unused { float unused[]; };
    void main() { o[0] = words[0]; o[1] = pairs[1].y; o[2] = words.length(); })";
  const std::vector others{device.holding<float>({0}), device.holding<uint32_t>({1, 2, 3, 4, 5})};
  for (const char* level : {"-O0", "-O"}) {
    EXPECT_THAT(device.run(device.compile_as("glsl", text, {}, {level}), 3, 1, others),
                ElementsAre(1, 4, 5));
  }
}

TEST(Vulkan, AKnobIsAConstantWhereOneHasItsNameAndElseAMacro) {
  ShaderDevice device;
  const std::string text = R"(
    layout(binding = 0) buffer Out { float o[]; };
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const int SHIFT = 0;
    layout (constant_id=2) const float SCALE = 0;
    layout(constant_id = 3) const bool IS_ON = false;
    layout(constant_id = 4) const uint BY_NUMBER = 0;
    // layout(constant_id = 5) const uint TYPE = 0;
    #ifdef NEVER
    layout(constant_id = 6) const uint EITHER = 0;
    #elif !defined(EITHER)
    #define EITHER 0
    #endif
    void main() {
      o[0] = gl_WorkGroupSize.x; o[1] = SHIFT; o[2] = SCALE; o[3] = TYPE(IS_ON); o[4] = BY_NUMBER;
      o[5] = EITHER;
    })";
  assay_kernel* kernel = device.glsl(text, Value::Map{{"SHIFT", -3},
                                                      {"SCALE", 0.5},
                                                      {"IS_ON", true},
                                                      {"constant_id_4", 9},
                                                      {"TYPE", "float"},
                                                      {"EITHER", 6}});
  EXPECT_THAT(device.run<float>(kernel, 6, 12), ElementsAre(12, -3, 0.5, 1, 9, 6));
  EXPECT_EQ(device.run<float>(kernel, 6, 20)[0], 20);
}

TEST(Vulkan, AConstantRefusesWhatItCannotHoldAndABlockThatDisagrees) {
  ShaderDevice device;
  const std::string text = out_buffer + R"(
    layout(constant_id = 0) const uint BLOCK_SIZE = 32;
    layout(local_size_x_id = 0) in;
    shared uint sums[BLOCK_SIZE * 16 + 1];
    void main() { sums[o[0]] = BLOCK_SIZE; o[0] = sums[0]; })";
  const auto with = [&](const char* name, const Value& value, uint64_t block) {
    return outcome_of([&] { device.run(device.glsl(text, Value::Map{{name, value}}), 1, block); });
  };
  EXPECT_EQ(with("BLOCK_SIZE", 8, 8), "ok");
  for (const Value& value : {Value(-1), Value(1.5), Value(1LL << 32U), Value("many")})
    EXPECT_THAT(with("BLOCK_SIZE", value, 8), HasSubstr("the constant BLOCK_SIZE cannot hold"));
  EXPECT_THAT(with("BLOCK_SIZE", 8, 16),
              HasSubstr("block is [16, 1, 1], but the shader's workgroup is [8, 1, 1]"));
  EXPECT_THAT(with("constant_id_7", 8, 8), HasSubstr("invalid: mine: unknown constant"));
  EXPECT_THAT(with("BLOCK_SIZE", 512, 512),
              HasSubstr("unsupported: mine has 32772 bytes of shared"));
}

TEST(Vulkan, HlslBindsByRegisterAndTakesPushConstantsAsDxcWritesThem) {
  ShaderDevice device;
  assay_kernel* kernel = device.compile_as("hlsl", R"(
    RWStructuredBuffer<float> o : register(u0);
    StructuredBuffer<float2> second : register(t3);
    ByteAddressBuffer first : register(t0);
    cbuffer Later : register(b1) { float last; };
    cbuffer Frame : register(b0) { uint count; float3 straddles; };
    struct Pushed { int shift; };
    [[vk::push_constant]] Pushed pushed;
    [[vk::constant_id(0)]] const uint STEP = 1;
    [RootSignature("UAV(u0), SRV(t0), SRV(t3), CBV(b0), CBV(b1) ")]
    [numthreads(THREADS, 1, 1)] void main(uint id : SV_GroupIndex) {
      const uint lanes = WaveActiveSum(1u);
      if (id != 0) return;
      o[0] = first.Load(0);
      o[1] = second[0].y;
      o[2] = pushed.shift;
      o[3] = count;
      o[4] = straddles.z;
      o[5] = last;
      o[6] = STEP;
      o[7] = lanes;
    })",
                                           Value::Map{{"THREADS", 4}, {"STEP", 9}});
  const assay_argument out = device.holding(std::vector<float>(8));
  device.launch(kernel,
                {device.holding<uint32_t>({1}), device.holding<float>({0, 2}), out, scalar(-3),
                 scalar(4U), scalar(0.F), scalar(0.F), scalar(5.F), scalar(6.F)},
                1, 4);
  EXPECT_THAT(device.read<float>(out.buffer, 8), ElementsAre(1, 2, -3, 4, 5, 6, 9, 4));
}

TEST(Vulkan, SubgroupsHalvesAndBytesCompute) {
  ShaderDevice device;
  const uint64_t width = devices_of("vulkan").at(0)["wave_size"].count();
  assay_kernel* kernel = device.glsl(R"(
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_integer_dot_product : require
    layout(local_size_x_id = 0) in;
    layout(binding = 0) buffer Out { int o[]; };
    layout(binding = 1) buffer Bytes { i8vec4 bytes; };
    void main() {
      o[0] = subgroupAdd(1);
      o[1] = dotPacked4x8EXT(pack32(bytes), pack32(bytes));
      o[2] = int(float16_t(2048) + float16_t(bytes.x));
    })",
                                     Value::Map{{"ASSAY_SUBGROUP_SIZE", width}});
  EXPECT_THAT(device.run(kernel, 3, 2 * width, {device.holding<int8_t>({1, -2, 3, -4})}),
              ElementsAre(width, 30, 2048));
  EXPECT_THAT(outcome_of([&] {
                device.glsl(counting_shader, Value::Map{{"ASSAY_SUBGROUP_SIZE", 256}});
              }),
              StartsWith("unsupported: ASSAY_SUBGROUP_SIZE is 256"));
}

TEST(Vulkan, CooperativeMatricesMultiplyInTheShapesThatTheDeviceStates) {
  ShaderDevice device;
  const Value facts = devices_of("vulkan").at(0);
  ASSERT_THAT(facts["cooperative_matrices"].text(), HasSubstr("8x8x8:f16:f32"));
  ASSERT_THAT(facts["cooperative_matrices"].text(), HasSubstr("8x8x8:i8:i32"));
  const auto square = [&](const char* input, const char* sum, int size) {
    return device.glsl(R"(
      #extension GL_KHR_cooperative_matrix : require
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const uint N = 1;
      layout(binding = 0) buffer Out { SUM o[]; };
      layout(binding = 1) buffer In { INPUT x[]; };
      #define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, N, N, gl_MatrixUse##use>
      void main() {
        MATRIX(INPUT, A) a;
        MATRIX(INPUT, B) b;
        coopMatLoad(a, x, 0, N, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, x, 0, N, gl_CooperativeMatrixLayoutRowMajor);
        coopMatStore(coopMatMulAdd(a, b, MATRIX(SUM, Accumulator)(0)), o, 0, N,
                     gl_CooperativeMatrixLayoutRowMajor);
      })",
                       Value::Map{{"INPUT", input}, {"SUM", sum}, {"N", size}});
  };
  std::vector<int8_t> bytes(64);
  std::iota(bytes.begin(), bytes.end(), -30);
  std::vector<int32_t> product(64);
  for (size_t at = 0; at < 512; ++at)
    product[at / 8] += bytes[at / 64 * 8 + at % 8] * bytes[at % 8 * 8 + at / 8 % 8];
  std::vector<uint16_t> halves(64);
  encode(ASSAY_F16, std::vector<double>(bytes.begin(), bytes.end()), halves.data());

  const uint64_t width = facts["wave_size"].count();
  EXPECT_EQ(device.run<int32_t>(square("int8_t", "int", 8), 64, width, {device.holding(bytes)}),
            product);
  EXPECT_EQ(device.run<float>(square("float16_t", "float", 8), 64, width, {device.holding(halves)}),
            std::vector<float>(product.begin(), product.end()));
  EXPECT_THAT(outcome_of([&] {
                device.run(square("float16_t", "float", 4), 16, width, {device.holding(halves)});
              }),
              HasSubstr("unsupported: mine has a cooperative matrix of 4x4"));
}

TEST(Vulkan, SaysWhatIsWrongWithAShaderOrALaunch) {
  ShaderDevice device;
  const auto compiling = [&](const char* language, const std::string& text) {
    return outcome_of([&] { device.compile_as(language, text); });
  };
  EXPECT_THAT(compiling("glsl", "#version 450\n\nvoid main() { oops; }"),
              HasSubstr("mine:3: error: 'oops'"));
  EXPECT_THAT(
      compiling("hlsl", "RWBuffer<float> o; [numthreads(1, 1, 1)] void main() { o[0] = 1; }"),
      HasSubstr("invalid: mine: o is an image, a sampler or a texel buffer"));
  EXPECT_THAT(compiling("spirv", "0x07230203,0x10000,0x0,0x9,0x0,"),
              HasSubstr("failed: mine is not valid SPIR-V"));
  EXPECT_THAT(compiling("wgsl", ""), StartsWith("unsupported"));

  assay_kernel* count = device.glsl(counting_shader);
  const assay_argument word = device.holding<uint32_t>({0});
  const auto launching = [&](const std::vector<assay_argument>& arguments, uint64_t blocks,
                             uint64_t block) {
    return outcome_of([&] { device.launch(count, arguments, blocks, block); });
  };
  EXPECT_EQ(launching({word, word}, 1, 1),
            "invalid: mine takes 1 buffer (o), and the launch has 2");
  EXPECT_THAT(launching({word, scalar(1)}, 1, 1), HasSubstr("takes 0 scalars"));
  EXPECT_THAT(launching({part_of(word.buffer, 64)}, 1, 1), HasSubstr("pass the end of a buffer"));
  EXPECT_THAT(launching({word}, 1U << 16U, 1), StartsWith("unsupported: the grid"));
  EXPECT_THAT(launching({word}, 1, 2048), StartsWith("unsupported: the block"));
  EXPECT_THAT(launching({word}, 1, 2), StartsWith("invalid: mine: the block is [2, 1, 1]"));
  EXPECT_THAT(device.read(word.buffer, 1), ElementsAre(0));
}

TEST(Vulkan, PacksAStructuredBufferAsDirect3dDoes) {
  ShaderDevice device;
  assay_kernel* kernel = device.compile_as("hlsl", R"(
    struct Inner { float3 v[2]; };
    struct Element { float x; float4 y; Inner inner; float3x2 columns; row_major float2x3 rows; };
    RWStructuredBuffer<float3> o : register(u0);
    RWStructuredBuffer<Element> all : register(u1);
    cbuffer Scalars { Inner given; };
    [numthreads(1, 1, 1)] void main() {
      o[0] = float3(all[1].x, all[1].y.x, all[1].inner.v[1].x);
      o[1] = float3(all[1].columns[1][1], all[1].rows[1][0], given.v[1].x);
    })");
  std::vector<float> counting(46);
  std::iota(counting.begin(), counting.end(), 0);
  std::vector arguments{device.holding(counting)};
  for (size_t at = 0; at < 6; ++at) arguments.push_back(scalar(counting[at]));
  EXPECT_THAT(device.run<float>(kernel, 6, 1, arguments), ElementsAre(23, 24, 31, 38, 43, 3));
}

TEST(Vulkan, KeepsRoomForAColdCacheUntilItHasTakenIt) {
  ShaderDevice device;
  const auto free_bytes = [&] {
    uint64_t bytes = 0;
    call(device.ability<assay_memory>(ASSAY_MEMORY).free_bytes, device.get(), &bytes);
    return bytes;
  };
  const uint64_t before = free_bytes();
  call(device.ability<assay_flush>(ASSAY_FLUSH).flush, device.get());
  EXPECT_EQ(free_bytes() - before, 256U << 20U) << "lavapipe's own figure never changes";
}

TEST(Vulkan, StatesNoLimitOnLoopsWhereTheDriverHasNone) {
  ShaderDevice device;
  EXPECT_FALSE(devices_of("vulkan").at(0).has("max_loop_iterations"));
  EXPECT_EQ(device.turns_of_a_loop(200000), 200000);
}

TEST(Vulkan, AFlushIsNotTimedAndLeavesTensorsAlone) {
  ShaderDevice device;
  assay_kernel* count = device.glsl(counting_shader);
  const assay_argument word = device.holding<uint32_t>({0});
  const auto flush = [&] { call(device.ability<assay_flush>(ASSAY_FLUSH).flush, device.get()); };
  // The timer refuses a span that is longer than the host's own, which starts after the flush.
  EXPECT_GT(device.time_ns([&] { device.launch(count, {word}); }, flush), 0);
  EXPECT_THAT(device.read(word.buffer, 1), ElementsAre(1));
}

TEST(Vulkan, TransfersAreRightBetweenAllPlaces) {
  std::vector<std::string> statuses;
  for (const char* direction : {"h2d", "d2h", "d2d"}) {
    for (const char* memory : {"pinned", "pageable"}) {
      const TrialOutcome outcome = run_trial(
          {.workload = "transfer",
           .params = Value::Map{{"direction", direction}, {"memory", memory}, {"bytes", 1001}},
           .solution = "portable",
           .backend = "vulkan",
           .device = vulkan_lavapipe_index()});
      statuses.push_back(outcome.status + outcome.message + " by " + outcome.timer);
    }
  }
  EXPECT_THAT(statuses, Each("ok by timestamps"));
}

}  // namespace
}  // namespace assay::test
