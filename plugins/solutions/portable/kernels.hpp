// The way from the files in kernels/portable to launches on any backend that compiles them.
#pragma once

#include <list>
#include <string_view>
#include <vector>

#include <assay/floating.hpp>
#include <assay/solution.hpp>

#include "common/knobs.hpp"
#include "common/launch.hpp"

namespace assay::portable {

/// The entry point of kernels/portable/ENTRY.cl, after dialect.h and the headers that it builds on.
struct KernelSource {
  const char* entry;
  std::vector<std::string_view> headers;
  assay_dtype real;  ///< f32 or f64: what it computes in.
  Value::Map defines;
  const char* extension = ".cl";  ///< .cu for one that only CUDA and HIP compile.
  uint64_t shared_bytes = 0;      ///< Beyond what it declares.
};

enum class SharedMemory { declared, given_at_launch };

/// An operation that is one or more launches, in order.
class Kernels : public Operation {
 public:
  void enqueue() final {
    for (Launch& launch : launches_) launch.enqueue();
  }

 protected:
  void add(const Job& job, const KernelSource& source, uint64_t blocks, uint64_t threads,
           std::vector<Argument> arguments);
  /// Another launch of the kernel that was added last, with no more blocks than it had.
  void repeat(uint64_t blocks, std::vector<Argument> arguments) {
    launches_.back().then(Extent{blocks}, std::move(arguments));
  }

 private:
  std::list<Launch> launches_;
};

Argument real_argument(assay_dtype real, double value);

/// Throws Unsupported if it is f64 and the device has none.
void require_type(const Job& job, assay_dtype dtype);

const char* language_of(const Job& job);
bool is_cpu(const Job& job);
uint64_t compute_units(const Job& job);
/// The device's limits for one block, or else what any GPU allows.
uint64_t max_block_threads(const Job& job);
uint64_t max_shared_bytes(const Job& job, SharedMemory kind);
/// The block of a kernel whose threads hardly meet, on a GPU.
uint64_t streaming_threads(const Job& job);

/// A knob's value. Throws Invalid unless it is a power of two in the range.
uint64_t power_of_two(const Value& knobs, const char* name, uint64_t least, uint64_t most);

}  // namespace assay::portable
