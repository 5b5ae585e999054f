// What a compute shader takes, as reflection found it, and the checks of a launch against that.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <assay/abilities/compiler.h>
#include <assay/value.hpp>

namespace assay::shaders {

struct BufferParameter {
  std::string name;
  std::string
      dtype{};  ///< Of its elements' components, as in "f32". Empty if there is no one type.
};

/// A vector, an array or a struct has one for each component.
struct ScalarParameter {
  std::string name;
  std::string dtype;  ///< Empty for a type that assay has no name for.
  uint32_t bytes;
  uint32_t block;  ///< Its index in `block_bytes`.
  uint32_t offset_bytes;
};

/// Each list is in the order of the arguments.
struct Interface {
  std::vector<BufferParameter> buffers;
  std::vector<ScalarParameter> scalars;
  std::vector<uint32_t> block_bytes;  ///< Of each block of push constants or constant buffer.
};

/// As compiler.h describes them: the buffers, and then the scalars.
Value parameters_of(const Interface& interface);

struct BoundArguments {
  std::vector<assay_argument> buffers;
  std::vector<std::vector<std::byte>> blocks;
};

/// Throws Invalid unless the arguments' numbers and sizes are the interface's.
BoundArguments bind_arguments(const Interface& interface, const assay_launch& launch,
                              const std::string& file);

using GroupSize = std::array<uint64_t, 3>;

struct LaunchLimits {
  GroupSize grid;
  GroupSize block;
  uint64_t block_threads;
};

/// Throws Unsupported for a launch beyond the device's limits.
void check_shape(const assay_launch& launch, const LaunchLimits& limits);

/// Throws Invalid unless the launch's block is the size that the shader declares.
void check_group_size(const assay_launch& launch, const GroupSize& declared,
                      const std::string& file);

/// Sets `key` to all that a launch's checks and bindings depend on. `serial_of` gives a number,
/// not 0, that no other buffer has had, as a released buffer's address may recur.
void make_launch_key(const assay_launch& launch, uint64_t (*serial_of)(const assay_buffer*),
                     std::vector<uint64_t>& key);

}  // namespace assay::shaders
