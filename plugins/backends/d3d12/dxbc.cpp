#include "dxbc.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include <assay/error.hpp>

#include "common/words.hpp"

namespace assay::d3d12 {
namespace {

[[noreturn]] void fail_malformed() { throw Failed("the compiler's output is not valid DXBC"); }

/// Records are runs of 32-bit words, which point to each other by offsets in their chunk.
struct Chunk {
  std::string_view bytes;

  uint32_t word(uint64_t record, uint64_t index = 0) const {
    const uint64_t at = record + 4 * index;
    if (at + 4 > bytes.size()) fail_malformed();
    uint32_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    return value;
  }

  /// The text that a word points to.
  std::string text(uint64_t record, uint64_t index = 0) const {
    const uint32_t at = word(record, index);
    const size_t end = bytes.find('\0', at);
    if (end == std::string_view::npos) fail_malformed();
    return std::string(bytes.substr(at, end - at));
  }
};

Chunk chunk_in(const Chunk& container, const Words& tags) {
  constexpr uint64_t index = 28;  // A count, and each chunk's offset.
  for (uint32_t next = 0; next < container.word(index); ++next) {
    const uint32_t at = container.word(index, 1 + next);
    const uint32_t bytes = container.word(at, 1);
    if (contains(tags, container.bytes.substr(at, 4)))
      return {container.bytes.substr(at + 8, bytes)};
  }
  fail_malformed();
}

/// A type's record. The numbers are those of D3D_SHADER_VARIABLE_CLASS and _TYPE.
std::optional<NumericType> numeric_type_at(const Chunk& definitions, uint32_t type) {
  constexpr uint32_t matrix_columns = 3;  // Those before are scalars, vectors and rows.
  const uint32_t kind = definitions.word(type) & 0xffffU;
  const uint32_t rows = definitions.word(type, 1) & 0xffffU;
  const uint32_t columns = definitions.word(type, 1) >> 16U;
  if (kind > matrix_columns || columns > 4) return std::nullopt;
  const auto of = [&](const char* dtype) {
    return NumericType{dtype, columns, rows, kind == matrix_columns};
  };
  switch (definitions.word(type) >> 16U) {
    case 1:
    case 19: return of("u32");
    case 2: return of("i32");
    case 3: return of("f32");
    case 39: return of("f64");
    default: return std::nullopt;
  }
}

void add_variable(const Chunk& definitions, const std::string& name, uint32_t type,
                  uint32_t offset_bytes, std::vector<Constant>& constants) {
  const uint32_t elements = definitions.word(type, 2) & 0xffffU;
  const uint32_t members = definitions.word(type, 2) >> 16U;
  if (const auto numeric = numeric_type_at(definitions, type)) {
    return add_member(constants, name, *numeric, offset_bytes, elements);
  }
  if (members == 0 || elements != 0) refuse_member(name);
  for (uint32_t next = 0; next < members; ++next) {
    const uint32_t member = definitions.word(type, 3) + 12 * next;
    add_variable(definitions, definitions.text(member), definitions.word(member, 1),
                 offset_bytes + definitions.word(member, 2), constants);
  }
}

/// A structured buffer has a layout as a constant buffer does, with its element as the one
/// variable.
void add_layout(const Chunk& definitions, Resource& resource) {
  const bool has_constants = resource.type == RegisterType::constants;
  for (uint32_t next = 0; next < definitions.word(0); ++next) {
    const uint32_t layout = definitions.word(0, 1) + 24 * next;
    const bool is_of_constants = definitions.word(layout, 5) == 0;
    if (definitions.text(layout) != resource.name || is_of_constants != has_constants) continue;
    for (uint32_t at = 0; at < definitions.word(layout, 1); ++at) {
      const uint32_t variable = definitions.word(layout, 2) + 40 * at;
      const uint32_t type = definitions.word(variable, 4);
      if (has_constants) {
        add_variable(definitions, definitions.text(variable), type, definitions.word(variable, 1),
                     resource.constants);
      } else if (const auto numeric = numeric_type_at(definitions, type)) {
        resource.dtype = numeric->dtype;
      }
    }
  }
}

/// The type and the ID of each ByteAddressBuffer.
using RawBuffers = std::set<std::pair<RegisterType, uint64_t>>;

Resource resource_at(const Chunk& definitions, uint32_t binding, const RawBuffers& raw_buffers) {
  // As in D3D_SHADER_INPUT_TYPE.
  enum Input { cbuffer = 0, texture = 2, structured = 5, rw_structured = 6, raw = 7 };
  Resource resource{.name = definitions.text(binding),
                    .space = definitions.word(binding, 8),
                    .number = definitions.word(binding, 5)};
  const uint32_t input = definitions.word(binding, 1);
  if (input == cbuffer) resource.type = RegisterType::constants;
  if (input == texture || input == structured || input == raw) resource.type = RegisterType::read;
  if (input == structured || input == rw_structured) {
    resource.stride_bytes = definitions.word(binding, 4);
  }
  // vkd3d's compiler lists a raw buffer as a typed one, so the code's own declaration decides.
  const bool is_raw = raw_buffers.contains({resource.type, definitions.word(binding, 9)});
  const bool is_single = definitions.word(binding, 6) == 1;
  if (!is_single || (input != cbuffer && resource.stride_bytes == 0 && !is_raw)) {
    refuse_resource(resource.name);
  }
  add_layout(definitions, resource);
  return resource;
}

RawBuffers read_declarations(const Chunk& program, Shader& shader) {
  enum Opcode {
    custom_data = 53,
    thread_group = 155,
    uav_raw = 157,
    shared_raw = 159,
    shared_structured = 160,
    resource_raw = 161,
    sync = 190
  };
  RawBuffers raw_buffers;
  for (uint64_t at = 8; at < program.bytes.size();) {
    const auto operand = [&](uint64_t index) -> uint64_t { return program.word(at, index); };
    const uint64_t opcode = operand(0) & 0x7ffU;
    if (opcode == thread_group) shader.block = {operand(1), operand(2), operand(3)};
    if (opcode == shared_raw) shader.shared_bytes += operand(3);
    if (opcode == shared_structured) shader.shared_bytes += operand(3) * operand(4);
    if (opcode == sync && (operand(0) >> 13U & 3U) != 0) shader.has_buffer_barrier = true;
    if (opcode == uav_raw) raw_buffers.emplace(RegisterType::read_write, operand(2));
    if (opcode == resource_raw) raw_buffers.emplace(RegisterType::read, operand(2));
    const uint64_t words = opcode == custom_data ? operand(1) : operand(0) >> 24U & 0x7fU;
    if (words == 0) fail_malformed();
    at += 4 * words;
  }
  return raw_buffers;
}

}  // namespace

Shader reflect_dxbc(std::string code) {
  Shader shader{std::move(code)};
  const Chunk container{shader.code};
  const RawBuffers raw_buffers = read_declarations(chunk_in(container, {"SHDR", "SHEX"}), shader);
  const Chunk definitions = chunk_in(container, {"RDEF"});
  for (uint32_t next = 0; next < definitions.word(0, 2); ++next) {
    const uint32_t binding = definitions.word(0, 3) + 40 * next;
    shader.resources.push_back(resource_at(definitions, binding, raw_buffers));
  }
  return shader;
}

}  // namespace assay::d3d12
