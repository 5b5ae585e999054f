#include "cache_flush.hpp"

#include <algorithm>

namespace assay::shaders {
namespace {

/// These APIs tell no cache's size, so this reads 256 MiB, in parts that every device can bind.
constexpr uint64_t part_bytes = 128U << 20U;
constexpr uint64_t line_bytes = 64;

std::unique_ptr<Kernel> flush_kernel(HasCompiler& compiler, const FlushShader& shader,
                                     const char* entry) {
  const Value defines = Value::Map{{"BLOCK", shader.threads}};
  const ValueView view(defines);
  return compiler.compile({sizeof(assay_source), shader.language, shader.file, shader.text, entry,
                           view.get(), nullptr});
}

}  // namespace

const FlushShader hlsl_flush{.language = "hlsl", .file = "flush.hlsl", .threads = 128, .text =
#include "flush.inc"
};

CacheFlush::CacheFlush(Device& device, HasCompiler& compiler, const FlushShader& shader)
    : compiler_(compiler),
      threads_(shader.threads),
      fill_(flush_kernel(compiler, shader, "fill")),
      sweep_(flush_kernel(compiler, shader, "sweep")) {
  for (auto& part : parts_) part = device.allocate(part_bytes, ASSAY_PLACE_DEVICE, 0);
  visit_lines(*fill_);
}

uint64_t CacheFlush::leaves_of(uint64_t free_bytes) {
  return free_bytes - std::min(free_bytes, std::tuple_size_v<decltype(parts_)> * part_bytes);
}

void CacheFlush::visit_lines(Kernel& kernel) {
  const uint64_t blocks = part_bytes / line_bytes / threads_;
  for (const auto& part : parts_) {
    const assay_argument words{sizeof words, part.get(), 0, part_bytes, nullptr};
    const std::array<const assay_argument*, 2> arguments{&words, nullptr};
    compiler_.launch(kernel,
                     {sizeof(assay_launch), {blocks, 1, 1}, {threads_, 1, 1}, 0, arguments.data()});
  }
}

}  // namespace assay::shaders
