/* A Vulkan driver that is lavapipe, but for the fault that the variable VULKAN_FAULT names at the
 * time of a call: "submit" and "wait" lose the device, "memory" has none left, and "clock"
 * misstates the timestamp period. With "card" it passes for a card on the PCI bus,
 * whose UUID is its address, as RADV's is, if VULKAN_RADV is set. With "seven" a dispatch of seven
 * workgroups loses the device, and with "first" a pipeline's first dispatch does, if it lies
 * between two timestamps. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static PFN_vkGetDeviceProcAddr real_device_function;
static PFN_vkQueueSubmit real_submit;
static PFN_vkCmdDispatch real_dispatch;
static PFN_vkCmdBindPipeline real_bind;
static PFN_vkCmdWriteTimestamp real_timestamp;
static PFN_vkWaitSemaphores real_wait;
static PFN_vkAllocateMemory real_allocate;
static PFN_vkWaitForFences real_wait_for_fences;
static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_properties2;
static PFN_vkEnumerateDeviceExtensionProperties real_extensions;

static int fault_is(const char* name) {
  const char* fault = getenv("VULKAN_FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

static int is_lost;

static int is_timing;

static void timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                      uint32_t query) {
  is_timing = !is_timing;
  real_timestamp(commands, stage, pool, query);
}

/* A pipeline is bound only to be dispatched. */
static void bind(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  enum { most = 16 };
  static VkPipeline used[most];
  size_t at = 0;
  while (at + 1 < most && used[at] != VK_NULL_HANDLE && used[at] != pipeline) ++at;
  if (fault_is("first") && is_timing && used[at] != pipeline) is_lost = 1;
  used[at] = pipeline;
  real_bind(commands, point, pipeline);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  if (fault_is("seven") && x == 7) is_lost = 1;
  real_dispatch(commands, x, y, z);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  return fault_is("submit") ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, work, fence);
}

static VkResult wait(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  const VkResult result = real_wait(device, info, timeout);
  return fault_is("wait") || is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
  if (fault_is("memory")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return real_allocate(device, info, callbacks, memory);
}

static VkResult refuse(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  (void)queue, (void)count, (void)work, (void)fence;
  return VK_ERROR_DEVICE_LOST;
}

/* Once it has reported the loss, later submissions fail too. */
static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence* fences,
                                VkBool32 all, uint64_t timeout) {
  const VkResult result = real_wait_for_fences(device, count, fences, all, timeout);
  if (!fault_is("wait") && !is_lost) return result;
  real_submit = refuse;
  return VK_ERROR_DEVICE_LOST;
}

static void misstate(VkPhysicalDeviceProperties* answer) {
  if (fault_is("clock")) answer->limits.timestampPeriod /= 1000;
  if (fault_is("card")) answer->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* answer) {
  real_properties(device, answer);
  misstate(answer);
}

static void properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* answer) {
  real_properties2(device, answer);
  misstate(&answer->properties);
  for (VkBaseOutStructure* part = answer->pNext; part && fault_is("card"); part = part->pNext) {
    if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES) {
      uint8_t* uuid = ((VkPhysicalDeviceIDProperties*)part)->deviceUUID;
      memset(uuid, 0xa7, VK_UUID_SIZE);
      if (getenv("VULKAN_RADV") != NULL) memcpy(uuid, (uint32_t[]){1, 0x3b, 2, 3}, VK_UUID_SIZE);
    } else if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT) {
      *(VkPhysicalDevicePCIBusInfoPropertiesEXT*)part =
          (VkPhysicalDevicePCIBusInfoPropertiesEXT){part->sType, part->pNext, 1, 0x3b, 2, 3};
    }
  }
}

static VkResult extensions(VkPhysicalDevice device, const char* layer, uint32_t* count,
                           VkExtensionProperties* answer) {
  const uint32_t room = *count;
  const VkResult result = real_extensions(device, layer, count, answer);
  if (!fault_is("card") || (answer != NULL && *count == room)) return result;
  if (answer != NULL) answer[*count] = (VkExtensionProperties){"VK_EXT_pci_bus_info", 2};
  ++*count;
  return result;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char* name);

/* Also takes the name with an extension's suffix. */
#define WRAP(function, wrapper)                                             \
  if (strcmp(name, #function) == 0 || strcmp(name, #function "KHR") == 0) { \
    real_##wrapper = (PFN_##function)real;                                  \
    return (PFN_vkVoidFunction)(wrapper);                                   \
  }

static PFN_vkVoidFunction wrapped(const char* name, PFN_vkVoidFunction real) {
  if (real == NULL) return NULL;
  WRAP(vkGetDeviceProcAddr, device_function)
  WRAP(vkCmdBindPipeline, bind)
  WRAP(vkCmdDispatch, dispatch)
  WRAP(vkCmdWriteTimestamp, timestamp)
  WRAP(vkQueueSubmit, submit)
  WRAP(vkWaitSemaphores, wait)
  WRAP(vkAllocateMemory, allocate)
  WRAP(vkWaitForFences, wait_for_fences)
  WRAP(vkGetPhysicalDeviceProperties, properties)
  WRAP(vkGetPhysicalDeviceProperties2, properties2)
  WRAP(vkEnumerateDeviceExtensionProperties, extensions)
  return real;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  return wrapped(name, real_device_function(device, name));
}

static PFN_vkVoidFunction lavapipe(const char* name) {
  void* library = dlopen("libvulkan_lvp.so", RTLD_NOW | RTLD_LOCAL);
  void* symbol = library != NULL ? dlsym(library, name) : NULL;
  if (symbol == NULL) abort();
  PFN_vkVoidFunction function = NULL;
  memcpy(&function, &symbol, sizeof function);
  return function;
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  return ((VkResult(*)(uint32_t*))lavapipe(__func__))(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return wrapped(name, ((PFN_vkGetInstanceProcAddr)lavapipe(__func__))(instance, name));
}
