#include "structured_buffers.hpp"

#include <algorithm>

#include <assay/tensor.hpp>

namespace assay::vulkan {
namespace {

using spv::Decoration;
using spv::Op;

struct Packer {
  struct Layout {
    uint64_t bytes = 0;
    uint64_t alignment = 1;
  };

  Module& module;
  const Constants& constants;
  bool has_moved = false;

  void set(Id id, Decoration kind, uint64_t bytes, uint32_t member = Module::whole) {
    has_moved |= module.decoration(id, kind, member).value_or(bytes) != bytes;
    module.redecorate(id, kind, static_cast<uint32_t>(bytes), member);
  }

  /// The type is, or lies in arrays in, that `member` of the struct `owner`.
  Layout pack(Id id, Id owner = 0, uint32_t member = 0) {
    const Instruction& type = module[id];
    if (type.op == Op::OpTypeStruct) return pack_members(id);
    if (type.op == Op::OpTypeInt || type.op == Op::OpTypeFloat) return {type[1] / 8, type[1] / 8};
    if (type.op == Op::OpNop) return {};
    const Layout part = pack(type[1], owner, member);
    uint64_t count = type[2];
    if (type.op == Op::OpTypeMatrix) {
      const bool is_row_major = module.decoration(owner, Decoration::RowMajor, member).has_value();
      set(owner, Decoration::MatrixStride, is_row_major ? count * part.alignment : part.bytes,
          member);
    } else if (type.op != Op::OpTypeVector) {
      set(id, Decoration::ArrayStride, part.bytes);
      count = constants.value_of(type[2]).value_or(0);
    }
    return {count * part.bytes, part.alignment};
  }

  Layout pack_members(Id id) {
    Layout all;
    const auto members = module[id].operands.subspan(1);
    for (uint32_t at = 0; at < members.size(); ++at) {
      const Layout part = pack(members[at], id, at);
      const uint64_t offset_bytes = round_up(all.bytes, part.alignment);
      set(id, Decoration::Offset, offset_bytes, at);
      all = {offset_bytes + part.bytes, std::max(all.alignment, part.alignment)};
    }
    return {round_up(all.bytes, all.alignment), all.alignment};
  }
};

}  // namespace

bool pack_structured_buffers(Module& module, const Constants& constants) {
  Packer packer{module, constants};
  for (const Instruction& variable : module.all(Op::OpVariable)) {
    const Id type = module[variable[0]][2];
    if (variable.is(2, spv::StorageClass::StorageBuffer) ||
        module.decoration(type, Decoration::BufferBlock))
      packer.pack(type);
  }
  return packer.has_moved;
}

}  // namespace assay::vulkan
