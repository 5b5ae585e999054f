// What is asked of DXC and made of its answers. No machine of the tests has DXC itself.
#include <cstdlib>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "hlsl_device.hpp"
#include "plugins/backends/d3d12/compiler.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

d3d12::Shader through_dxc(const std::string& text) {
  setenv("ASSAY_D3D12_COMPILER", STAND_IN_DXC, 1);
  d3d12::dxc();
  unsetenv("ASSAY_D3D12_COMPILER");
  const Value defines = Value::Map{{"TILE", 8}};
  const ValueView view(defines);
  const std::array<const char*, 2> flags{"-O3", nullptr};
  return d3d12::compile_with_dxc({sizeof(assay_source), "hlsl", "/my/k.hlsl", text.c_str(),
                                  "CSMain", view.get(), flags.data()},
                                 "cs_6_4");
}

std::string listing(const std::string& definitions, const std::string& rows) {
  return fmt::format(R"(
; Compute Shader
; NumThreads=(8,4,2)
;
; Buffer Definitions:
;{}
;
; Resource Bindings:
;
; Name                                 Type  Format         Dim      ID      HLSL Bind  Count
; ------------------------------ ---------- ------- ----------- ------- -------------- ------{}
;
)",
                     definitions, rows);
}

TEST(D3d12Dxc, ReadsTheResourcesInItsListing) {
  const d3d12::Shader shader =
      through_dxc("RWByteAddressBuffer unused : register(u0);" + listing(R"(
; cbuffer Scalars
; {
;
;   struct hostlayout.Scalars
;   {
;
;       uint Offset;                                  ; Offset:    0
;       half2 scale;                                  ; Offset:    4
;       struct struct.Inner
;       {
;
;           int steps[2];                             ; Offset:   16
;
;       } inner;                                      ; Offset:   16
;
;       column_major float1x2 m;                      ; Offset:   48
;
;   } Scalars;                                        ; Offset:    0 Size:    68
;
; }
;
; Resource bind info for a
; {
;
;   float4 $Element;                                  ; Offset:    0 Size:    16
;
; }
;
; Resource bind info for pairs
; {
;
;   struct struct.Pair
;   {
;
;       float first;                                  ; Offset:    0
;       double second;                                ; Offset:    8
;
;   } $Element;                                       ; Offset:    0 Size:    16
;
; })",
                                                                         R"(
; Scalars                           cbuffer      NA          NA     CB0            cb1     1
; a                                 texture  struct         r/o      T0     t3,space2     1
; raw                               texture    byte         r/o      T1             t0     1
; pairs                                 UAV  struct         r/w      U0             u1     1)"));
  EXPECT_THAT(shader.block, ElementsAre(8, 4, 2));
  Words found;
  for (const d3d12::Resource& each : shader.resources) {
    found.push_back(fmt::format("{} {}{},{} {}:{} {}", each.name, static_cast<char>(each.type),
                                each.number, each.space, each.dtype, each.stride_bytes,
                                each.is_used));
    for (const d3d12::Constant& constant : each.constants)
      found.push_back(
          fmt::format("{} {}@{}", constant.name, constant.dtype, constant.offset_bytes));
  }
  EXPECT_THAT(found,
              ElementsAre("Scalars b1,0 :0 true", "Offset u32@0", "scale.x f16@4", "scale.y f16@6",
                          "steps[0] i32@16", "steps[1] i32@32", "m.x f32@48", "m.y f32@64",
                          "raw t0,0 :0 true", "unused u0,0 :0 false", "pairs u1,0 :16 true",
                          "a t3,2 f32:16 true"));
  EXPECT_THAT(shader.code, HasSubstr("-T cs_6_4 -E CSMain -HV 2018 -I /my -O3 -Fo "));
  EXPECT_THAT(shader.code, HasSubstr("#define TILE 8\n#line 1 \"/my/k.hlsl\"\nRWByte"));
}

TEST(D3d12Dxc, RefusesWhatItCannotReadOrBind) {
  EXPECT_OUTCOME(through_dxc("#error no good\n"), "failed", "no good");
  EXPECT_OUTCOME(through_dxc("#define TILE 4\n"), "failed", "k.hlsl defines TILE again");
  EXPECT_OUTCOME(through_dxc("; Something else\n"), "failed", "listing");
  EXPECT_OUTCOME(through_dxc(listing("", "\n; a texture struct r/o T0 t0 1")), "failed",
                 "layout of a");
  for (const char* row :
       {"\n; a texture f32 2d T0 t0 1", "\n; a UAV byte r/w U0 u0 4",
        "\n; a UAV struct r/w+cnt U0 u0 1", "\n; a texture byte r/o T0 t0unbounded"}) {
    EXPECT_OUTCOME(through_dxc(listing("", row)), "invalid", "a cannot be given");
  }
  EXPECT_OUTCOME(through_dxc(listing("\n; cbuffer C\n; min16float m; ; Offset: 0",
                                     "\n; C cbuffer NA NA CB0 cb0 1")),
                 "invalid", "the constant m");
  std::string zeros;
  for (int byte = 0; byte < 16; ++byte) zeros += "\\x00";
  setenv("DXC_DIGEST", zeros.c_str(), 1);
  EXPECT_OUTCOME(through_dxc(listing("", "")), "unavailable", "libdxil.so");
  unsetenv("DXC_DIGEST");
}

}  // namespace
}  // namespace assay::test
