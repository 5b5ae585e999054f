// An OpenCL device driven through the backend's own tables, as the host would.
#pragma once

#include <assay/abilities/compiler.h>

#include "targets.hpp"
#include "tests/support/held_device.hpp"

namespace assay::test {

class OpenDevice : public HeldDevice {
 public:
  explicit OpenDevice(const Target& target) : HeldDevice(target.backend, target.device) {}

  /// The kernel called `entry`, in a file called mine.cl.
  assay_kernel* compile(const char* text, const Value& defines = {}, const char* flag = nullptr) {
    const ValueView view(defines);
    const char* flags[] = {flag, nullptr};
    const assay_source source{sizeof source, "opencl", "mine.cl", text, "entry", view.get(), flags};
    return compile_source(source);
  }

  static assay_argument part(assay_buffer* buffer, uint64_t offset_bytes, uint64_t bytes) {
    return {sizeof(assay_argument), buffer, offset_bytes, bytes, nullptr};
  }

  /// One block.
  void launch(assay_kernel* kernel, uint64_t threads, const std::vector<assay_argument>& arguments,
              uint64_t shared_bytes = 0) {
    std::vector<const assay_argument*> list(arguments.size() + 1);
    for (size_t i = 0; i < arguments.size(); ++i) list[i] = &arguments[i];
    const assay_launch shape{sizeof shape, {1, 1, 1}, {threads, 1, 1}, shared_bytes, list.data()};
    call(compiler().launch, device_, kernel, &shape);
  }

  void run(const char* text, uint64_t threads, const std::vector<assay_argument>& arguments) {
    launch(compile(text), threads, arguments);
    sync();
  }
};

}  // namespace assay::test
