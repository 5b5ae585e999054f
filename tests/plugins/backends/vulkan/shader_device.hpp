// A device of the vulkan backend, driven through the ABI.
#pragma once

#include <string>
#include <vector>

#include "lavapipe.hpp"
#include "tests/plugins/backends/wgpu/open_device.hpp"

namespace assay::test {

class ShaderDevice : public OpenDevice {
 public:
  explicit ShaderDevice(uint32_t index = vulkan_lavapipe_index()) : OpenDevice("vulkan", index) {}

  assay_kernel* compile_as(const char* language, const std::string& text, const Value& defines = {},
                           std::vector<const char*> flags = {}) {
    const ValueView view(defines);
    flags.push_back(nullptr);
    return compile_source(
        {sizeof(assay_source), language, "mine", text.c_str(), "main", view.get(), flags.data()});
  }

  assay_kernel* glsl(const std::string& body, const Value& defines = {}) {
    return compile_as("glsl", "#version 450\n" + body, defines);
  }

  /// What one workgroup leaves in its first argument, which starts as zeros.
  template <class Element = uint32_t>
  std::vector<Element> run(assay_kernel* kernel, uint64_t count, uint64_t block = 1,
                           std::vector<assay_argument> others = {}) {
    others.insert(others.begin(), holding(std::vector<Element>(count)));
    launch(kernel, others, 1, block);
    return read<Element>(others[0].buffer, count);
  }

  uint32_t turns_of_a_loop(uint32_t asked) {
    assay_kernel* loop = glsl(R"(
      layout(binding = 0) buffer Out { uint o[]; };
      layout(push_constant) uniform P { uint turns; };
      void main() { for (uint i = 0; i < turns; i++) o[0] = o[0] + 1 + o[1 + i % 2]; })");
    return run(loop, 3, 1, {scalar(asked)}).at(0);
  }

  template <class Element>
  assay_argument holding(const std::vector<Element>& elements) {
    const uint64_t bytes = elements.size() * sizeof(Element);
    assay_buffer* buffer = allocate(bytes);
    write(buffer, 0, elements);
    return part_of(buffer, bytes);
  }
};

inline const std::string out_buffer = "layout(binding = 0) buffer Out { uint o[]; };\n";
inline const std::string counting_shader = out_buffer + "void main() { o[0] += 1; }";

}  // namespace assay::test
