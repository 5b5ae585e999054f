// A device of the wgpu backend, driven through the ABI as the host drives it.
#pragma once

#include <functional>
#include <vector>

#include <assay/abilities/compiler.h>
#include <assay/abilities/timers.h>
#include <assay/error.hpp>

#include "lavapipe.hpp"
#include "tests/support/held_device.hpp"

namespace assay::test {

inline assay_argument part_of(assay_buffer* buffer, uint64_t bytes, uint64_t offset_bytes = 0) {
  return {sizeof(assay_argument), buffer, offset_bytes, bytes, nullptr};
}

template <class Scalar>
assay_argument scalar(const Scalar& value) {
  return {sizeof(assay_argument), nullptr, 0, sizeof value, &value};
}

/// "unsupported: the cause", and the like; or "ok".
inline std::string outcome_of(const std::function<void()>& action) {
  try {
    action();
    return "ok";
  } catch (const Error& error) {
    const std::vector<std::string> names{"ok", "failed", "unsupported", "unavailable", "invalid"};
    return names.at(error.status()) + ": " + error.what();
  }
}

class OpenDevice : public HeldDevice {
 public:
  explicit OpenDevice(uint32_t index = lavapipe_index()) : HeldDevice("wgpu", index) {}
  OpenDevice(const std::string& backend, uint32_t index) : HeldDevice(backend, index) {}

  template <class Element>
  void write(assay_buffer* buffer, uint64_t offset_bytes, const std::vector<Element>& from) {
    call(backend_.write, device_, buffer, offset_bytes, from.data(), from.size() * sizeof(Element));
  }

  template <class Element = uint32_t>
  std::vector<Element> read(assay_buffer* buffer, uint64_t count, uint64_t offset_bytes = 0) {
    std::vector<Element> to(count);
    call(backend_.read, device_, buffer, offset_bytes, to.data(), count * sizeof(Element));
    return to;
  }

  assay_kernel* compile(const std::string& text, const Value& defines = {}) {
    const ValueView view(defines);
    const assay_source source{sizeof source, "wgsl",     "mine.wgsl", text.c_str(),
                              "main",        view.get(), nullptr};
    return compile_source(source);
  }

  void launch(assay_kernel* kernel, const std::vector<assay_argument>& arguments,
              uint64_t blocks = 1, uint64_t block = 1, uint64_t shared_bytes = 0) {
    std::vector<const assay_argument*> list(arguments.size() + 1);
    for (size_t i = 0; i < arguments.size(); ++i) list[i] = &arguments[i];
    const assay_launch shape{
        sizeof shape, {blocks, 1, 1}, {block, 1, 1}, shared_bytes, list.data()};
    call(compiler().launch, device_, kernel, &shape);
  }

  /// One span, by the backend's first timer.
  double time_ns(
      std::function<void()> enqueue, std::function<void()> prepare = [] {}) {
    std::pair steps{std::move(prepare), std::move(enqueue)};
    const assay_spans spans{
        .size = sizeof spans,
        .context = &steps,
        .count = 1,
        .operation_flags = 0,
        .prepare = [](void* both) { return static_cast<decltype(steps)*>(both)->first(), 0; },
        .enqueue = [](void* both) { return static_cast<decltype(steps)*>(both)->second(), 0; }};
    const assay_timer& timer = *ability<assay_timers>(ASSAY_TIMERS).timers[0];
    double time_ns = 0;
    call(timer.time, timer.data, device_, &spans, &time_ns);
    return time_ns;
  }
};

/// Adds one to the first word of its buffer.
inline const std::string counting_kernel = R"(
  @group(0) @binding(0) var<storage, read_write> count: array<u32>;
  @compute @workgroup_size(1) fn main() { count[0] += 1; })";

}  // namespace assay::test
