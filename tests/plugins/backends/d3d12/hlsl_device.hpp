// A device of the d3d12 backend, driven through the ABI as the host drives it.
#pragma once

#include <gmock/gmock.h>

#include "lavapipe.hpp"
#include "tests/plugins/backends/wgpu/open_device.hpp"

#define EXPECT_OUTCOME(statement, status, cause) \
  EXPECT_THAT(outcome_of([&] { statement; }),    \
              testing::AllOf(testing::StartsWith(status), testing::HasSubstr(cause)))

namespace assay::test {

class HlslDevice : public OpenDevice {
 public:
  explicit HlslDevice(uint32_t index = d3d12_lavapipe_index()) : OpenDevice("d3d12", index) {}

  assay_kernel* compile(const std::string& text, const Value& defines = {},
                        std::vector<const char*> flags = {},
                        const std::string& file = "mine.hlsl") {
    const ValueView view(defines);
    flags.push_back(nullptr);
    return compile_source({sizeof(assay_source), "hlsl", file.c_str(), text.c_str(), "main",
                           view.get(), flags.data()});
  }
};

/// An entry point of one thread, which has the buffer `x` as its first argument.
inline std::string with_x(const std::string& body, const std::string& declarations = "") {
  return "RWStructuredBuffer<uint> x : register(u0);" + declarations +
         "\n[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {" + body + "}";
}

}  // namespace assay::test
