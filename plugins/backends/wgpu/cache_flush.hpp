// Empties the device's caches by reading other memory.
#pragma once

#include <array>
#include <memory>

#include "kernel.hpp"

namespace assay::wgpu {

class CacheFlush {
 public:
  CacheFlush(Queue& queue, Memory& memory) : sweep_(compile(queue, "sweep")) {
    for (auto& part : parts_) part = memory.allocate(part_bytes, ASSAY_PLACE_DEVICE);
    visit_lines(*compile(queue, "fill"));
  }

  void enqueue() { visit_lines(*sweep_); }

 private:
  /// WebGPU tells no cache's size, so this reads 256 MiB, in parts that every adapter can bind.
  static constexpr uint64_t part_bytes = 128U << 20U;
  static constexpr uint64_t line_bytes = 64;
  static constexpr uint64_t block = 256;

  static std::unique_ptr<Pipeline> compile(Queue& queue, const char* entry) {
    const char* text =
#include "flush.inc"
        ;
    const Value defines = Value::Map{{"BLOCK", block}};
    const ValueView view(defines);
    const assay_source source{sizeof source, "wgsl",     "flush.wgsl", text,
                              entry,         view.get(), nullptr};
    return std::make_unique<Pipeline>(queue, source);
  }

  void visit_lines(Pipeline& kernel) {
    for (const auto& part : parts_) {
      const assay_argument words{sizeof words, part.get(), 0, part_bytes, nullptr};
      const std::array<const assay_argument*, 2> arguments{&words, nullptr};
      kernel.launch({.size = sizeof(assay_launch),
                     .grid = {part_bytes / line_bytes / block, 1, 1},
                     .block = {block, 1, 1},
                     .shared_bytes = 0,
                     .arguments = arguments.data()});
    }
  }

  std::array<std::unique_ptr<Allocation>, 2> parts_;
  std::unique_ptr<Pipeline> sweep_;
};

}  // namespace assay::wgpu
