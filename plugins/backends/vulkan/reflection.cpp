#include "reflection.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/dtype.hpp>
#include <assay/error.hpp>

#include "common/words.hpp"

namespace assay::vulkan {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

/// More than a launch could sensibly list.
constexpr size_t most_scalars = 4096;

bool is_sequence(const Instruction& type) {
  return type.op == Op::OpTypeVector || type.op == Op::OpTypeMatrix || type.op == Op::OpTypeArray ||
         type.op == Op::OpTypeRuntimeArray;
}

Id pointee_of(const Module& module, const Instruction& variable) { return module[variable[0]][2]; }

std::string known_dtype(const Instruction& type) {
  std::string name = scalar_name(type);
  const auto is_it = [&](const auto& known) { return known.first == name; };
  return std::ranges::any_of(dtype_names, is_it) ? name : "";
}

/// Empty unless all its components have one type.
std::string component_dtype(const Module& module, Id id) {
  const Instruction& type = module[id];
  if (is_sequence(type)) return component_dtype(module, type[1]);
  if (type.op != Op::OpTypeStruct) return known_dtype(type);
  Words dtypes;
  for (const Id member : type.operands.subspan(1))
    add_once(dtypes, component_dtype(module, member));
  return dtypes.size() == 1 ? dtypes[0] : "";
}

class InterfaceReader {
 public:
  InterfaceReader(Module& module, const Constants& constants, const std::string& file)
      : module_(module), constants_(constants), file_(file) {}

  shaders::Interface read() {
    interface_.block_bytes.push_back(0);
    for (const Instruction& variable : module_.all(Op::OpVariable)) sort_in(variable);
    uint32_t binding = 0;
    for (const auto& [slot, aliases] : storage_) {
      shaders::BufferParameter buffer{name_of(aliases[0]), dtype_of(aliases[0])};
      for (const Instruction& alias : aliases) {
        if (dtype_of(alias) != buffer.dtype) buffer.dtype.clear();
      }
      interface_.buffers.push_back(buffer);
      rebind(aliases, binding++);
    }
    for (const auto& [slot, aliases] : uniform_) {
      interface_.block_bytes.push_back(0);
      add_block(aliases[0], interface_.block_bytes.size() - 1);
      rebind(aliases, binding++);
    }
    return interface_;
  }

 private:
  using Slots = std::map<std::pair<uint32_t, uint32_t>, std::vector<Instruction>>;

  std::pair<uint32_t, uint32_t> slot_of(const Instruction& variable) const {
    return {module_.decoration(variable[1], Decoration::DescriptorSet).value_or(0),
            module_.decoration(variable[1], Decoration::Binding).value_or(0)};
  }

  std::string dtype_of(const Instruction& variable) const {
    return component_dtype(module_, pointee_of(module_, variable));
  }

  /// A block with no name of its own is known by its first member's.
  std::string name_of(const Instruction& variable) const {
    std::string name = module_.name(variable[1]);
    if (name.empty()) name = module_.name(pointee_of(module_, variable), 0);
    return name.empty() ? fmt::format("binding {}", slot_of(variable).second) : name;
  }

  [[noreturn]] void refuse(const std::string& name, const char* reason) const {
    throw Invalid(fmt::format("{}: {} {}", file_, name, reason));
  }

  void sort_in(const Instruction& variable) {
    const Id type = pointee_of(module_, variable);
    if (variable.is(2, StorageClass::PushConstant)) {
      if (interface_.block_bytes[0] != 0)
        refuse(name_of(variable), "is a second block of push constants; keep one in a module");
      return add_block(variable, 0);
    }
    if (variable.is(2, StorageClass::UniformConstant)) {
      if (!module_.accesses(variable[1])) return;
      refuse(name_of(variable),
             "is an image, a sampler or a texel buffer, and tensors are plain buffers; use a "
             "`buffer` block, a StructuredBuffer or a ByteAddressBuffer");
    }
    const bool is_storage = variable.is(2, StorageClass::StorageBuffer) ||
                            module_.decoration(type, Decoration::BufferBlock);
    if (!is_storage && !variable.is(2, StorageClass::Uniform)) return;
    if (module_[type].op != Op::OpTypeStruct)
      refuse(name_of(variable), "is an array of buffers; give each a binding of its own");
    if (module_.name(variable[1]).ends_with("@count"))
      refuse(name_of(variable), "is a buffer's hidden counter; count in a buffer of your own");
    (is_storage ? storage_ : uniform_)[slot_of(variable)].push_back(variable);
  }

  void rebind(const std::vector<Instruction>& aliases, uint32_t binding) {
    for (const Instruction& variable : aliases) {
      module_.redecorate(variable[1], Decoration::DescriptorSet, 0);
      module_.redecorate(variable[1], Decoration::Binding, binding);
    }
  }

  struct Place {
    uint32_t block;
    uint32_t offset_bytes = 0;
    uint32_t matrix_stride = 0;  ///< 0 outside a matrix.
    bool is_row_major = false;
  };

  void add_block(const Instruction& variable, size_t block) {
    add_scalars(pointee_of(module_, variable), "", {static_cast<uint32_t>(block)});
  }

  void add_scalars(Id id, const std::string& name, const Place& place) {
    const Instruction& type = module_[id];
    if (type.op == Op::OpTypeStruct) return add_members(id, name, place);
    if (is_sequence(type)) return add_elements(id, name, place);
    if (type.op != Op::OpTypeInt && type.op != Op::OpTypeFloat)
      refuse(name, "is a buffer reference, and tensors have no addresses; give it a binding");
    if (interface_.scalars.size() == most_scalars)
      refuse(name, "is in a block too large to fill with scalars; make that a storage buffer");
    const uint32_t bytes = type[1] / 8;
    interface_.scalars.push_back({name, known_dtype(type), bytes, place.block, place.offset_bytes});
    uint32_t& block_bytes = interface_.block_bytes[place.block];
    block_bytes = std::max(block_bytes, (place.offset_bytes + bytes + 3) / 4 * 4);
  }

  void add_members(Id id, const std::string& name, const Place& place) {
    const auto members = module_[id].operands.subspan(1);
    for (uint32_t at = 0; at < members.size(); ++at) {
      std::string own = module_.name(id, at);
      if (own.empty()) own = fmt::format("member {}", at);
      const auto decoration = [&](Decoration kind) { return module_.decoration(id, kind, at); };
      const uint32_t stride = decoration(Decoration::MatrixStride).value_or(0);
      add_scalars(members[at], name.empty() ? own : fmt::format("{}.{}", name, own),
                  {place.block, place.offset_bytes + decoration(Decoration::Offset).value_or(0),
                   stride, stride != 0 && decoration(Decoration::RowMajor)});
    }
  }

  void add_elements(Id id, const std::string& name, Place place) {
    const Instruction& type = module_[id];
    uint64_t count = type[2];
    uint32_t stride = 0;
    if (type.op == Op::OpTypeMatrix) {
      stride = place.is_row_major ? module_[module_[type[1]][1]][1] / 8 : place.matrix_stride;
    } else if (type.op == Op::OpTypeVector) {
      stride = place.is_row_major ? place.matrix_stride : module_[type[1]][1] / 8;
    } else {
      count = constants_.value_of(type[2]).value_or(0);
      stride = module_.decoration(id, Decoration::ArrayStride).value_or(0);
    }
    for (uint64_t at = 0; at < count; ++at, place.offset_bytes += stride)
      add_scalars(type[1], fmt::format("{}[{}]", name, at), place);
  }

  Module& module_;
  const Constants& constants_;
  const std::string& file_;
  shaders::Interface interface_;
  Slots storage_;
  Slots uniform_;
};

uint64_t packed_bytes(const Module& module, const Constants& constants, Id id) {
  const Instruction& type = module[id];
  switch (type.op) {
    case Op::OpTypeBool: return sizeof(uint32_t);
    case Op::OpTypeInt:
    case Op::OpTypeFloat: return type[1] / 8;
    case Op::OpTypeVector:
    case Op::OpTypeMatrix: return type[2] * packed_bytes(module, constants, type[1]);
    case Op::OpTypeArray:
      return constants.value_of(type[2]).value_or(0) * packed_bytes(module, constants, type[1]);
    default: break;
  }
  // Blocks with an explicit layout lie over each other.
  if (type.op != Op::OpTypeStruct || module.decoration(id, Decoration::Block)) return 0;
  uint64_t bytes = 0;
  for (const Id member : type.operands.subspan(1)) bytes += packed_bytes(module, constants, member);
  return bytes;
}

}  // namespace

Id entry_point(const Module& module, const std::string& entry, const std::string& file) {
  Words names;
  for (const Instruction& each : module.all(Op::OpEntryPoint)) {
    if (!each.is(0, spv::ExecutionModel::GLCompute)) continue;
    if (names.emplace_back(each.text_at(2)) == entry) return each[1];
  }
  if (names.empty()) throw Failed(file + " has no compute shader");
  throw Failed(fmt::format("{}: {}", file, unknown_name("entry point", entry, names)));
}

shaders::Interface bind_interface(Module& module, const Constants& constants,
                                  const std::string& file) {
  return InterfaceReader(module, constants, file).read();
}

std::string scalar_name(const Instruction& type) {
  if (type.op == Op::OpTypeInt) return fmt::format("{}{}", type[2] != 0 ? 'i' : 'u', type[1]);
  if (type.op == Op::OpTypeFloat && type.operands.size() == 2) return fmt::format("f{}", type[1]);
  return "";
}

uint64_t shared_bytes_of(const Module& module, const Constants& constants) {
  // Which of several entry points a variable belongs to would take a walk of their calls.
  if (module.all(Op::OpEntryPoint).size() > 1) return 0;
  uint64_t bytes = 0;
  for (const Instruction& variable : module.all(Op::OpVariable)) {
    if (variable.is(2, StorageClass::Workgroup) && module.accesses(variable[1]))
      bytes += packed_bytes(module, constants, pointee_of(module, variable));
  }
  return bytes;
}

}  // namespace assay::vulkan
