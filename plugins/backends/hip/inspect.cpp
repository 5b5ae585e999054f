// The hip backend's part of cuda_family/kernel_report.hpp.
#include <nlohmann/json.hpp>

#include "common/code_report.hpp"
#include "common/files.hpp"
#include "cuda_family/kernel_report.hpp"
#include "runtime.hpp"

namespace assay::gpu {
namespace {

/// A code object describes its kernels in MessagePack, in an ELF note of type 32 named AMDGPU.
nlohmann::json metadata_of(std::string_view code) {
  constexpr std::string_view header{"\x20\0\0\0AMDGPU\0\0", 12};
  const size_t at = code.find(header);
  if (at == std::string_view::npos) return {};
  return nlohmann::json::from_msgpack(code.substr(at + header.size()), /*strict=*/false,
                                      /*allow_exceptions=*/false);
}

}  // namespace

const Compiler& offline_compiler() {
  static const Compiler hiprtc = hip::open_hiprtc(hip::open_runtime());
  return hiprtc;
}

std::optional<KernelResources> inspect_code(const Compilation& compiled, const std::string& stem) {
  const std::string file = keep_file(stem + ".hsaco", "the machine code", compiled.binary.code);
  const std::string rocms =
      environment("ROCM_PATH").value_or("/opt/rocm") + "/llvm/bin/llvm-objdump";
  keep_disassembly(stem + ".s",
                   {is_file(rocms) ? rocms : "llvm-objdump", "--demangle", "--disassemble", file});

  const nlohmann::json metadata = metadata_of(compiled.binary.code);
  if (!metadata.contains("amdhsa.kernels") || !metadata.contains("amdhsa.target"))
    return std::nullopt;
  const auto triple = metadata.at("amdhsa.target").get<std::string>();
  for (const nlohmann::json& kernel : metadata.at("amdhsa.kernels")) {
    if (kernel.at(".name") != compiled.binary.symbol) continue;
    const auto count = [&](const char* key) { return kernel.at(key).get<uint64_t>(); };
    return KernelResources{.name = stem,
                           .target = triple.substr(triple.find("--") + 2),
                           .registers = count(".vgpr_count"),
                           .stack_bytes = count(".private_segment_fixed_size"),
                           .shared_bytes = count(".group_segment_fixed_size"),
                           .wave_size = count(".wavefront_size"),
                           .scalar_registers = count(".sgpr_count"),
                           .spilled_registers = count(".vgpr_spill_count")};
  }
  return std::nullopt;
}

}  // namespace assay::gpu
