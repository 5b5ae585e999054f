# No plugin, but what the backends of graphics APIs share.
find_path(VULKAN_HEADERS vulkan/vulkan_core.h)
assay_needs(VULKAN_HEADERS "Vulkan's headers (libvulkan-dev)")

add_library(shaders STATIC EXCLUDE_FROM_ALL
  cache_flush.cpp facts.cpp interface.cpp timestamps.cpp vulkan_card.cpp)
target_include_directories(shaders PUBLIC ..)
target_include_directories(shaders SYSTEM PRIVATE "${VULKAN_HEADERS}")
assay_embed(shaders flush flush.hlsl)
