// A compiled HLSL entry point, and what its compiler's reflection says of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::d3d12 {

/// One component of a constant buffer's member.
struct Constant {
  std::string name;
  std::string dtype;
  uint32_t offset_bytes = 0;
};

/// The letters of HLSL's registers.
enum class RegisterType : char { constants = 'b', read = 't', read_write = 'u' };

struct Resource {
  std::string name;
  RegisterType type = RegisterType::read_write;
  uint32_t space = 0;
  uint32_t number = 0;
  bool is_used = true;        ///< If not, it takes its arguments and nothing is bound.
  uint32_t stride_bytes = 0;  ///< A structured buffer's; 0 for a ByteAddressBuffer.
  std::string dtype{};        ///< A structured buffer's, if its elements are no structs.
  std::vector<Constant> constants{};
};

struct Shader {
  std::string code;  ///< DXBC or DXIL.
  std::array<uint64_t, 3> block{};
  uint64_t shared_bytes = 0;        ///< 0 also where the compiler has checked it against the limit.
  bool has_buffer_barrier = false;  ///< As DeviceMemoryBarrier makes. Known only of DXBC.
  std::vector<Resource> resources{};
};

/// A scalar, vector or matrix type of HLSL.
struct NumericType {
  std::string dtype;
  uint32_t columns = 1;
  uint32_t rows = 1;
  bool is_column_major =
      false;  ///< Each column then has a register of 16 bytes, and else each row.
};

/// Nothing for any other name. `half` has 32 bits, unless 16-bit types are enabled.
std::optional<NumericType> numeric_type(std::string_view name, bool has_16_bit_types);

/// Adds a member's components, row by row. With `elements` it is an array of those.
void add_member(std::vector<Constant>& constants, const std::string& name, const NumericType& type,
                uint32_t offset_bytes, uint32_t elements = 0);

/// These throw Invalid, for what no argument can fill.
[[noreturn]] void refuse_resource(const std::string& name);
[[noreturn]] void refuse_member(const std::string& name);

}  // namespace assay::d3d12
