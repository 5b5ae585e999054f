#include "interface.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include <assay/error.hpp>

#include "common/words.hpp"

namespace assay::shaders {
namespace {

template <class Parameter>
void require_count(const std::vector<Parameter>& declared, size_t passed, const char* noun,
                   const std::string& file) {
  if (declared.size() == passed) return;
  Words names;
  for (const Parameter& parameter : declared) names.push_back(parameter.name);
  throw Invalid(fmt::format("{} takes {} ({}), and the launch has {}", file,
                            counted(declared.size(), noun), join(names), passed));
}

Value describe_parameter(const std::string& name, bool is_buffer, const std::string& dtype) {
  Value parameter = Value::Map{{"name", name}, {"buffer", is_buffer}};
  if (!dtype.empty()) parameter.set("dtype", dtype);
  return parameter;
}

}  // namespace

Value parameters_of(const Interface& interface) {
  Value::List list;
  for (const auto& each : interface.buffers)
    list.push_back(describe_parameter(each.name, true, each.dtype));
  for (const auto& each : interface.scalars)
    list.push_back(describe_parameter(each.name, false, each.dtype));
  return list;
}

BoundArguments bind_arguments(const Interface& interface, const assay_launch& launch,
                              const std::string& file) {
  BoundArguments bound;
  std::vector<assay_argument> scalars;
  for (const assay_argument* listed_argument : listed(launch.arguments)) {
    const assay_argument argument = whole(listed_argument);
    if (argument.buffer == nullptr && argument.scalar == nullptr)
      throw Invalid(file + " takes no local memory as an argument; declare it in the source");
    (argument.buffer != nullptr ? bound.buffers : scalars).push_back(argument);
  }
  require_count(interface.buffers, bound.buffers.size(), "buffer", file);
  require_count(interface.scalars, scalars.size(), "scalar", file);

  for (const uint32_t bytes : interface.block_bytes) bound.blocks.emplace_back(bytes);
  for (size_t at = 0; at < scalars.size(); ++at) {
    const ScalarParameter& declared = interface.scalars[at];
    if (scalars[at].bytes != declared.bytes) {
      throw Invalid(fmt::format("{}: the scalar {} has {} bytes, and its argument has {}", file,
                                declared.name, declared.bytes, scalars[at].bytes));
    }
    std::memcpy(&bound.blocks.at(declared.block).at(declared.offset_bytes), scalars[at].scalar,
                declared.bytes);
  }
  return bound;
}

void check_shape(const assay_launch& launch, const LaunchLimits& limits) {
  if (launch.shared_bytes != 0) {
    throw Unsupported("a shader takes no shared memory at launch; declare it in the source");
  }
  bool fits = true;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis] > limits.grid.at(axis)) {
      throw Unsupported(fmt::format(
          "the grid has {} workgroups along one dimension, and the device's limit is {} (max_grid)",
          launch.grid[axis], limits.grid.at(axis)));
    }
    fits &= launch.block[axis] <= limits.block.at(axis);
  }
  if (fits && launch.block[0] * launch.block[1] * launch.block[2] <= limits.block_threads) return;
  throw Unsupported(fmt::format(
      "the block [{}, {}, {}] is beyond the device's limit of {} threads in [{}, {}, {}]",
      launch.block[0], launch.block[1], launch.block[2], limits.block_threads, limits.block[0],
      limits.block[1], limits.block[2]));
}

void check_group_size(const assay_launch& launch, const GroupSize& declared,
                      const std::string& file) {
  if (std::ranges::equal(launch.block, declared)) return;
  throw Invalid(fmt::format(
      "{}: the block is [{}, {}, {}], but the shader's workgroup is [{}, {}, {}]; make them agree",
      file, launch.block[0], launch.block[1], launch.block[2], declared[0], declared[1],
      declared[2]));
}

void make_launch_key(const assay_launch& launch, uint64_t (*serial_of)(const assay_buffer*),
                     std::vector<uint64_t>& key) {
  key.assign({launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
              launch.block[2], launch.shared_bytes});
  for (const auto* const* next = launch.arguments; next != nullptr && *next != nullptr; ++next) {
    const assay_argument argument = whole(*next);
    if (argument.buffer != nullptr) {
      key.insert(key.end(), {serial_of(argument.buffer), argument.offset_bytes, argument.bytes});
    } else {
      uint64_t bits = 0;
      if (argument.scalar != nullptr)
        std::memcpy(&bits, argument.scalar, std::min(argument.bytes, sizeof bits));
      key.insert(key.end(), {0, bits, argument.bytes});
    }
  }
}

}  // namespace assay::shaders
