#include "kernels.hpp"

#include <algorithm>
#include <bit>

#include "solutions.hpp"

namespace assay::portable {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

constexpr File files[] = {
#include "files.inc"
};

/// Marked so that the compiler's messages name the file and its own lines.
std::string text_of(std::string_view name) {
  for (const File& file : files) {
    if (file.name == name)
      return "#line 1 \"" + std::string(name) + "\"\n" + std::string(file.text);
  }
  throw Failed("the portable plugin was built without " + std::string(name));
}

}  // namespace

const char* language_of(const Job& job) {
  for (const char* offered : listed(job.ability<assay_compiler>(ASSAY_COMPILER).languages)) {
    if (std::ranges::count(languages, std::string_view(offered)) != 0) return offered;
  }
  throw Unsupported("the portable kernels need a backend that compiles CUDA, HIP or OpenCL");
}

void Kernels::add(const Job& job, const KernelSource& source, uint64_t blocks, uint64_t threads,
                  std::vector<Argument> arguments) {
  // CUDA counts blocks in 31 bits, and HIP counts threads in 32.
  if (blocks >= 1ULL << 31U || blocks * threads >= 1ULL << 32U) {
    throw Unsupported("it needs " + std::to_string(blocks) + " blocks of " +
                      std::to_string(threads) +
                      " threads; a launch has fewer than 2^31 blocks and 2^32 threads");
  }
  if (threads > max_block_threads(job)) {
    throw Unsupported("it needs " + std::to_string(threads) +
                      " threads in a block, and the device allows " +
                      std::to_string(max_block_threads(job)));
  }
  Source whole{.language = language_of(job),
               .file = std::string(source.entry) + source.extension,
               .text = text_of("dialect.h"),
               .entry = source.entry,
               .defines = source.defines};
  for (const std::string_view header : source.headers) whole.text += text_of(header);
  whole.text += text_of(whole.file);
  whole.defines.set("REAL_BITS", 8 * dtype_bytes(source.real));
  launches_.emplace_back(job, std::move(whole), Extent{blocks}, Extent{threads},
                         std::move(arguments), source.shared_bytes);
}

Argument real_argument(assay_dtype real, double value) {
  return real == ASSAY_F64 ? Argument(value) : Argument(static_cast<float>(value));
}

void require_type(const Job& job, assay_dtype dtype) {
  if (dtype == ASSAY_F64 && !job.facts()["f64"].otherwise(true).flag()) {
    throw Unsupported("the device has no f64 arithmetic");
  }
}

bool is_cpu(const Job& job) { return job.facts()["kind"] == "cpu"; }

uint64_t compute_units(const Job& job) {
  return job.facts()["compute_units"].otherwise(64).count();
}

uint64_t max_block_threads(const Job& job) {
  return job.facts()["max_block_threads"].otherwise(256).count();
}

uint64_t streaming_threads(const Job& job) {
  return std::min<uint64_t>(256, std::bit_floor(max_block_threads(job)));
}

uint64_t max_shared_bytes(const Job& job, SharedMemory kind) {
  // No CUDA device lets a kernel declare more than 48 KiB, whatever it can be given at launch.
  constexpr uint64_t declarable = 48 << 10;
  const uint64_t most = job.facts()["shared_bytes"].otherwise(declarable).count();
  return kind == SharedMemory::declared ? std::min(most, declarable) : most;
}

uint64_t power_of_two(const Value& knobs, const char* name, uint64_t least, uint64_t most) {
  const uint64_t value = knobs[name].count();
  if (value < least || value > most || !std::has_single_bit(value)) {
    throw Invalid(std::string("the knob ") + name + " must be a power of two from " +
                  std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

}  // namespace assay::portable
