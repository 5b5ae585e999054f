#include "facts.hpp"

namespace assay::shaders {

const char* vendor_of(uint32_t khronos_id) {
  switch (khronos_id) {
    case 0x1002: return "AMD";
    case 0x106b: return "Apple";
    case 0x10de: return "NVIDIA";
    case 0x1414: return "Microsoft";
    case 0x13b5: return "Arm";
    case 0x5143: return "Qualcomm";
    case 0x8086: return "Intel";
    case 0x10005: return "Mesa";
    default: return nullptr;
  }
}

std::vector<Field> fact_schema(std::vector<Field> own) {
  own.insert(own.end(), {integer_field("max_grid", "workgroups along one dimension of a launch"),
                         integer_field("max_block_threads", "invocations in a workgroup"),
                         integer_field("shared_bytes", "a workgroup's memory").unit("bytes"),
                         integer_field("max_loop_iterations",
                                       "turns of all loops, after which the driver stops them"),
                         bool_field("f16", "whether kernels may use the type f16"),
                         bool_field("f64", "whether kernels may use the type f64")});
  return own;
}

}  // namespace assay::shaders
