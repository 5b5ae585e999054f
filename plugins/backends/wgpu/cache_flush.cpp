#include "cache_flush.hpp"

namespace assay::wgpu {
namespace {

/// WebGPU tells no cache's size, so this reads 256 MiB, in parts that every adapter can bind.
constexpr uint64_t part_bytes = 128U << 20U;
constexpr uint64_t line_bytes = 64;
constexpr uint64_t flush_threads = 256;

std::unique_ptr<Pipeline> flush_kernel(Queue& queue, const char* entry) {
  const char* text =
#include "flush.inc"
      ;
  const Value defines = Value::Map{{"BLOCK", flush_threads}};
  const ValueView view(defines);
  const assay_source source{sizeof source, "wgsl", "flush.wgsl", text, entry, view.get(), nullptr};
  return std::make_unique<Pipeline>(queue, source);
}

}  // namespace

CacheFlush::CacheFlush(Queue& queue, Memory& memory) : sweep_(flush_kernel(queue, "sweep")) {
  for (auto& part : parts_) part = memory.allocate(part_bytes, ASSAY_PLACE_DEVICE);
  visit_lines(*flush_kernel(queue, "fill"));
}

void CacheFlush::visit_lines(Pipeline& kernel) {
  constexpr uint64_t blocks = part_bytes / line_bytes / flush_threads;
  for (const auto& part : parts_) {
    const assay_argument words{sizeof words, part.get(), 0, part_bytes, nullptr};
    const std::array<const assay_argument*, 2> arguments{&words, nullptr};
    kernel.launch(
        {sizeof(assay_launch), {blocks, 1, 1}, {flush_threads, 1, 1}, 0, arguments.data()});
  }
}

}  // namespace assay::wgpu
