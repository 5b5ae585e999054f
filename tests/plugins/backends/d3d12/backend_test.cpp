#include <bit>
#include <chrono>
#include <cmath>
#include <numeric>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <assay/abilities/copy.h>
#include <assay/abilities/flush.h>

#include "hlsl_device.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct D3d12 : testing::Test {
  HlslDevice device;
  Value facts = devices_of("d3d12").at(d3d12_lavapipe_index());
  assay_buffer* buffer = device.allocate(1024);
  assay_argument words = part_of(buffer, 256);

  void copy(assay_buffer* to, uint64_t to_offset, assay_buffer* from, uint64_t bytes) const {
    call(device.ability<assay_copy>(ASSAY_COPY).copy, device.get(), to, to_offset, from, 0U, bytes);
  }
  assay_buffer* holding(const std::vector<uint32_t>& values) {
    assay_buffer* made = device.allocate(1024);
    device.write(made, 0, values);
    return made;
  }
};

TEST_F(D3d12, StatesWhatRunsItAndWhatItLacks) {
  EXPECT_EQ(facts["kind"].text(), "cpu");
  EXPECT_THAT(facts["runtime"].text(), testing::StartsWith("vkd3d "));
  EXPECT_THAT(facts["compiler"].text(), testing::StartsWith("vkd3d-compiler "));
  EXPECT_THAT(facts["driver"].text(), HasSubstr("Mesa"));
  EXPECT_FALSE(facts["f64"].flag());
  EXPECT_EQ(facts["max_loop_iterations"].count(), 65535);
  EXPECT_OUTCOME(HlslDevice(99), "unavailable", "no device 99");
}

TEST_F(D3d12, MovesAnyBytesBetweenAllPlaces) {
  std::vector<uint8_t> bytes((16U << 20U) + 7);  // More than it stages at a time.
  std::iota(bytes.begin(), bytes.end(), 1);
  bytes.back() = 99;
  assay_buffer* large = device.allocate(bytes.size() + 3);
  device.write(large, 3, bytes);
  EXPECT_TRUE(device.read<uint8_t>(large, bytes.size(), 3) == bytes);

  device.write<uint8_t>(buffer, 0, {5, 6, 7});
  assay_buffer* from = buffer;
  for (const uint32_t place : {ASSAY_PLACE_DEVICE, ASSAY_PLACE_PINNED, ASSAY_PLACE_DEVICE,
                               ASSAY_PLACE_PAGEABLE, ASSAY_PLACE_DEVICE}) {
    assay_buffer* to = device.allocate(3, place);
    copy(to, 0, from, 3);
    from = to;
  }
  EXPECT_THAT(device.read<uint8_t>(from, 3), ElementsAre(5, 6, 7));
  EXPECT_OUTCOME(copy(buffer, 8, buffer, 4), "unsupported", "within one buffer");
  EXPECT_OUTCOME(device.read(buffer, 1, 1024), "invalid", "pass the end");
}

TEST_F(D3d12, BindsItsLargestBufferWholeAndSkipsALargerOne) {
  const uint64_t most = facts["max_buffer_bytes"].count();
  assay_buffer* largest = device.allocate(most);
  device.launch(device.compile(with_x("x[LAST] = 7;"), Value::Map{{"LAST", most / 4 - 1}}),
                {part_of(largest, most)});
  EXPECT_THAT(device.read(largest, 1, most - 4), ElementsAre(7));
  EXPECT_OUTCOME(device.allocate(most + 1), "unsupported", std::to_string(most));
}

TEST_F(D3d12, BindsEachKindOfBufferAtItsOffsetAndInTheOrderOfRegisters) {
  assay_kernel* kernel = device.compile(R"(
    struct Odd { uint first, second, third; };
    RWByteAddressBuffer raw_out : register(u4);
    StructuredBuffer<uint> last : register(t0, space1);
    RWStructuredBuffer<Odd> odd_out : register(u2);
    StructuredBuffer<uint4> wide : register(t1);
    ByteAddressBuffer raw : register(t0);
    StructuredBuffer<uint3> odd : register(t7);
    [numthreads(1, 1, 1)] void main() {
      odd_out[1].second = raw.Load(4);
      raw_out.Store3(0, uint3(wide[1].y, odd[1].z, last[2]));
    })");
  std::vector<uint32_t> numbers(256);
  std::iota(numbers.begin(), numbers.end(), 0);
  assay_buffer* in = holding(numbers);
  device.launch(kernel, {part_of(in, 32, 256), part_of(in, 32, 512), part_of(in, 32, 256),
                         part_of(buffer, 32, 256), part_of(buffer, 32, 512), part_of(in, 32, 768)});
  EXPECT_THAT(device.read(buffer, 1, 256 + 16), ElementsAre(64 + 1));
  EXPECT_THAT(device.read(buffer, 3, 512), ElementsAre(128 + 5, 64 + 5, 192 + 2));
}

TEST_F(D3d12, FillsConstantBuffersByHlslsPacking) {
  assay_kernel* kernel = device.compile(
      with_x("x[0] = a; x[1] = b.y; x[2] = c[1]; x[3] = d; x[4] = pair.second; x[5] = loose;", R"(
        struct Pair { uint first, second; };
        cbuffer Later : register(b3) { uint a; float3 b; uint c[2]; int d; };
        ConstantBuffer<Pair> pair : register(b2);
        uint loose;)"));
  device.launch(kernel, {words, scalar(1U), scalar(2U), scalar(3U), scalar(4U), scalar(5.0F),
                         scalar(6.0F), scalar(7.0F), scalar(8U), scalar(9U), scalar(10)});
  EXPECT_THAT(device.read(buffer, 6), ElementsAre(4, 6, 9, 10, 3, 1));
}

TEST_F(D3d12, FillsAMatrixByRowsHoweverItIsStored) {
  assay_kernel* kernel = device.compile(with_x("x[0] = a[0][2]; x[1] = a[1][0]; x[2] = b[1][0][1];",
                                               "uint2x3 a; row_major uint2x2 b[2];"));
  std::array<uint32_t, 14> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<assay_argument> arguments{words};
  for (const uint32_t& number : numbers) arguments.push_back(scalar(number));
  device.launch(kernel, arguments);
  EXPECT_THAT(device.read(buffer, 3), ElementsAre(2, 3, 11));
}

TEST_F(D3d12, GivesArgumentsAlsoToWhatTheEntryDoesNotUse) {
  assay_kernel* kernel = device.compile(R"(
    struct Pair { uint first; float2 rest; };
    StructuredBuffer<float> unused_in;
    StructuredBuffer<uint> from;
    RWStructuredBuffer<uint> to;
    RWByteAddressBuffer unused_out;
    cbuffer Unused : register(b0) { Pair pair; };
    cbuffer Used : register(b1) { uint step; };
    static const uint table[2] = {1, 2};
    uint helper(uint local) { return local; }
    [numthreads(1, 1, 1)] void main() { to[0] = from[0] + step; })");
  assay_buffer* other = holding({100});
  device.launch(kernel, {part_of(other, 4), part_of(holding({20}), 4), words, part_of(other, 4),
                         scalar(1U), scalar(2.0F), scalar(3.0F), scalar(4U)});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(24));
}

TEST_F(D3d12, RefusesArgumentsThatDoNotFit) {
  assay_kernel* kernel = device.compile(with_x("x[0] = n;", "cbuffer Scalars { uint n; };"));
  EXPECT_OUTCOME(device.launch(kernel, {words}), "invalid", "takes 1 scalar (n)");
  EXPECT_OUTCOME(device.launch(kernel, {words, words, scalar(1U)}), "invalid", "1 buffer (x)");
  EXPECT_OUTCOME(device.launch(kernel, {words, scalar(uint64_t{1})}), "invalid", "n has 4 bytes");
  EXPECT_OUTCOME(device.launch(kernel, {words, scalar(1U)}, 1, 2), "invalid", "[1, 1, 1]");
  EXPECT_OUTCOME(device.launch(kernel, {words, scalar(1U)}, 65536), "unsupported", "max_grid");
  EXPECT_OUTCOME(device.launch(kernel, {part_of(buffer, 4, 4), scalar(1U)}), "invalid",
                 "alignment");
  EXPECT_OUTCOME(device.launch(kernel, {part_of(buffer, 1025), scalar(1U)}), "invalid", "the end");
  assay_kernel* in_place = device.compile(with_x("x[0] = y[0];", "StructuredBuffer<uint> y;"));
  EXPECT_OUTCOME(device.launch(in_place, {words, words}), "unsupported", "declare both as RW");
}

TEST_F(D3d12, RefusesWhatItCannotBindOrHold) {
  const auto compile = [&](const char* body, const char* declarations) {
    device.compile(with_x(body, declarations));
  };
  EXPECT_OUTCOME(compile("x[0] = t[id.xy];", "Texture2D<uint> t;"), "invalid", "t cannot be given");
  EXPECT_OUTCOME(compile("x[0] = t[0];", "Buffer<uint> t;"), "invalid", "StructuredBuffer");
  EXPECT_OUTCOME(compile("x[0] = m[1].a;", "struct S { uint a; }; S m[2];"), "invalid",
                 "the constant m");
  EXPECT_OUTCOME(compile("x[0] = c[x[1]];", "uint c[17];"), "unsupported", "272 bytes");
  EXPECT_OUTCOME(compile("s[x[0]] = 1; x[0] = s[x[1]];", "groupshared uint s[8193];"),
                 "unsupported", "32772 bytes");
  EXPECT_OUTCOME(compile("d[0] = d[1];", "RWStructuredBuffer<double> d;"), "unsupported", "double");
  EXPECT_OUTCOME(compile("x[0] = (double)x[1] * x[2];", ""), "unsupported", "double");
  EXPECT_OUTCOME(device.compile("[numthreads(2048, 1, 1)] void main() {}"), "unsupported", "1024");
}

TEST_F(D3d12, RefusesTheGroupsharedArraysThatItsCompilerGetsWrong) {
  for (const char* declaration :
       {"groupshared uint s[8][8];", "groupshared uint fine[8], s[N * 2][N];",
        "typedef uint Row[8]; groupshared Row s[8];", "struct R { uint r[8]; }; groupshared R s;",
        "struct R { uint r[8]; }; struct O { R o; }; static groupshared O s[2];"}) {
    EXPECT_OUTCOME(device.compile(with_x("", declaration), Value::Map{{"N", 4}}), "unsupported",
                   "as in s; declare an array of one dimension");
  }
  device.launch(device.compile(with_x("s[id.x + 1].second = 5; x[0] = s[1].second;", R"(
    struct Pair { uint first, second; };
    groupshared Pair s[2 * 2];  // groupshared uint old[8][8];)")),
                {words});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(5));
}

/// The compiler is years newer than the vkd3d that translates its code, which skips what it does
/// not know.
TEST_F(D3d12, ComputesWhatHlslDefines) {
  // The inputs are read from memory, so that nothing is folded.
  constexpr uint32_t u = 0x00f01234;
  constexpr int i = -7;
  constexpr float f = 2.75F;
  const std::vector<std::pair<std::string, double>> cases{
      {"u / 7 % 1000", u / 7 % 1000},
      {"i / 2", i / 2},
      {"i % 4", i % 4},
      {"i >> 1", i >> 1},
      {"(u << 12) >> 20", (u << 12U) >> 20U},
      {"abs(i) + sign(i) + max(i, -9) + min(u, 3u)", 7 - 1 - 7 + 3},
      {"countbits(u)", std::popcount(u)},
      {"firstbithigh(u)", 23},
      {"firstbitlow(u)", 2},
      {"(int)(f * i)", -19},
      {"(uint)f + (i < 0 ? 10 : 20) + (u > 5 && f < 2)", 12},
      {"mad(f, f, 1)", f * f + 1},
      {"mad(i, i, 1)", 50},
      {"floor(f) + 10 * ceil(f) + 100 * round(f) + 1000 * trunc(-f)", 2 + 30 + 300 - 2000},
      {"frac(f) + fmod(f, 2) + saturate(f) + clamp(f, 0, 2)", 0.75 + 0.75 + 1 + 2},
      {"sqrt(f) + rsqrt(f) + rcp(f)", std::sqrt(f) + 1 / std::sqrt(f) + 1 / f},
      {"exp(f) + log(f) + pow(f, 1.5)", std::exp(f) + std::log(f) + std::pow(f, 1.5)},
      {"sin(f) + 2 * cos(f) + tanh(f)", std::sin(f) + 2 * std::cos(f) + std::tanh(f)},
      {"dot(float3(f, 1, 2), float3(2, f, i))", 3 * f - 14},
      {"mul(float2x2(f, 1, 2, 3), float2(i, 1)).y", -11},
      {"f32tof16(f)", 0x4180},
      {"f16tof32(0x4180 + u - u * asuint(i + 8))", f},
      {"isinf(f / (i + 7)) + 2 * isinf(f)", 1},
      {"lerp(f, 4, 0.5) + step(f, 3)", 4.375},
      {"control(i + 17)", 1 + 20 + 300 + 300},
      {"indexed(i + 9)", 12},
      {"atomics(i + 10)", 3 + 30 + 900}};
  std::string body = "uint u = x[0]; int i = asint(x[1]); float f = asfloat(x[2]);";
  for (size_t at = 0; at < cases.size(); ++at)
    body += fmt::format("x[{}] = asuint((float)({}));\n", 3 + at, cases[at].first);
  device.write<uint32_t>(buffer, 0, {u, static_cast<uint32_t>(i), std::bit_cast<uint32_t>(f)});
  device.launch(device.compile(with_x(body, R"(
    int control(int n) {
      int sum = 0;
      [loop] for (int k = 0; k < n; k++) {
        if (k == 2) continue;
        if (k == 5) return sum;
        switch (k) { case 0: sum += 1; break; case 1: sum += 20; break; default: sum += 300; break; }
      }
      return -1;
    }
    uint indexed(uint at) {
      static const uint table[3] = {3, 5, 7};
      uint local[2][3] = {0, 1, 2, 3, 4, 5};
      local[at - 1][at - 2] = 9;
      return table[at] + local[1][at] + local[1][0] - 9;
    }
    groupshared uint total;
    float atomics(uint three) {
      uint first, second;
      total = three;
      InterlockedAdd(total, 27, first);
      DeviceMemoryBarrierWithGroupSync();
      x[63] = total;
      InterlockedMax(x[63], 900, second);
      return first + second + x[63];
    })")),
                {words});
  const std::vector<float> found = device.read<float>(buffer, cases.size(), 12);
  for (size_t at = 0; at < cases.size(); ++at)
    EXPECT_NEAR(found[at], cases[at].second, 1e-4) << cases[at].first;
}

TEST_F(D3d12, FindsIncludedFilesAndNamesTheirLines) {
  const Scratch folder;
  folder.write("my kernels/near.hlsli",
               "\xef\xbb\xbf#pragma once\r\n#include \"..\\far/b.hlsli\"\r\n"
               "uint near() { return FAR + FLAG + KNOB; }\r\n");
  folder.write("far/b.hlsli", "#include <c.hlsli>\n#if 0\n#include \"absent\"\n#endif");
  folder.write("lib/c.hlsli", "#define FAR 100");
  const std::string file = folder.path("my kernels/mine.hlsl");
  const std::string lib = "-I" + folder.path("lib");
  const auto compile = [&](const std::string& body) {
    return device.compile("#include \"near.hlsli\"\n  #  include \"near.hlsli\"\n" + with_x(body),
                          Value::Map{{"KNOB", 3}}, {lib.c_str(), "-DFLAG=20"}, file);
  };
  device.launch(compile("x[0] = near();"), {words});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(123));
  folder.write("lib/c.hlsli", "#define FAR 200");
  device.launch(compile("x[0] = near();"), {words});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(223));

  EXPECT_OUTCOME(compile("/*\n*/\n#if 0\n\n#endif\nx[0] = typo;"), "failed", file + ":9: E5005");
  folder.write("lib/c.hlsli", "\nint broken = typo;");
  EXPECT_OUTCOME(compile(""), "failed", folder.path("lib/c.hlsli") + ":2:");
  folder.write("lib/c.hlsli", std::string("\xff\xfe#\0", 4));
  EXPECT_OUTCOME(compile(""), "failed", "UTF-16");
  EXPECT_OUTCOME(device.compile("void other() {}"), "failed", "mine.hlsl: E5005: Entry point");
}

TEST_F(D3d12, RunsLaunchesAndCopiesInOrderPastTheEndOfItsDescriptors) {
  assay_kernel* add = device.compile(with_x("x[0] += step;", "uint step;"));
  constexpr uint32_t launches = 33000;
  device.write<uint32_t>(buffer, 0, {0});
  for (uint32_t step = 1; step <= launches; ++step) device.launch(add, {words, scalar(step)});
  assay_buffer* other = device.allocate(4);
  copy(other, 0, buffer, 4);
  device.launch(add, {part_of(other, 4), scalar(1U)});
  device.launch(add, {part_of(other, 4), scalar(1U)});
  device.release(buffer);  // While recorded work still uses it.
  EXPECT_THAT(device.read(other, 1), ElementsAre(launches * (launches + 1) / 2 + 2));
}

TEST_F(D3d12, TimesWhatIsEnqueuedAndNotTheFlushBeforeIt) {
  using Clock = std::chrono::steady_clock;
  assay_kernel* count = device.compile(with_x("x[0]++;"));
  const auto enqueue = [&] { device.launch(count, {words}); };
  device.write<uint32_t>(buffer, 0, {0});
  enqueue();
  Clock::time_point flushed;
  const double time_ns = device.time_ns(
      [&] {
        flushed = Clock::now();
        enqueue();
      },
      [&] { call(device.ability<assay_flush>(ASSAY_FLUSH).flush, device.get()); });
  EXPECT_GT(time_ns, 0);
  EXPECT_LT(time_ns, (std::chrono::duration<double, std::nano>(Clock::now() - flushed).count()));
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(2));
}

}  // namespace
}  // namespace assay::test
