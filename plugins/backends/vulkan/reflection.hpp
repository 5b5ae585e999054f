// What a module's entry point takes, and the memory that it uses.
#pragma once

#include <string>

#include "constants.hpp"
#include "shaders/interface.hpp"
#include "spirv.hpp"

namespace assay::vulkan {

/// The ID of the compute shader of that name. Throws Failed, with the names that there are.
Id entry_point(const Module& module, const std::string& entry, const std::string& file);

/// Block 0 is the push constants, and may be empty; the uniform buffers follow it.
///
/// It also renumbers the module's bindings into set 0: the storage buffers from 0, in the order of
/// their sets and bindings, and then the uniform buffers. Variables that shared a binding still do.
/// Throws Invalid if the module takes anything else, such as an image.
shaders::Interface bind_interface(Module& module, const Constants& constants,
                                  const std::string& file);

/// Such as "f16", or "i16". Empty if the type is no integer or IEEE number.
std::string scalar_name(const Instruction& type);

/// The least that its workgroup variables can take.
uint64_t shared_bytes_of(const Module& module, const Constants& constants);

}  // namespace assay::vulkan
