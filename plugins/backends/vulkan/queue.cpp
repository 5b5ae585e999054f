#include "queue.hpp"

#include <cstdio>
#include <cstdlib>

#include "instance.hpp"

namespace assay::vulkan {
namespace {

/// A long batch is submitted in parts, as every recorded command holds host memory.
constexpr uint32_t most_recorded = 4096;

constexpr VkPipelineStageFlags work_stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags work_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags work_accesses =
    work_writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

VkDevice open_device(const PhysicalDevice& physical) {
  const float priority = 1;
  auto queue = tagged<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = physical.queue_family;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto request = tagged<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  request.pNext = &physical.features.all;
  request.queueCreateInfoCount = 1;
  request.pQueueCreateInfos = &queue;
  request.enabledExtensionCount = static_cast<uint32_t>(physical.features.extensions.size());
  request.ppEnabledExtensionNames = physical.features.extensions.data();
  VkDevice device = nullptr;
  check(api().vkCreateDevice(physical.handle, &request, nullptr, &device), "opening the device");
  return device;
}

}  // namespace

void Queue::DeviceCloser::operator()(VkDevice device) const {
  api().vkDestroyDevice(device, nullptr);
  // No case is left to fail, and whoever asked for validation must not take silence for a pass.
  if (const auto message = take_validation_message()) {
    std::fprintf(stderr, "Vulkan's validation, as the device was closed: %s\n", message->c_str());
    std::abort();
  }
}

Queue::Queue(const PhysicalDevice& physical) : physical_(physical), device_(open_device(physical)) {
  const char* doing = "opening the device's queue";
  api().vkGetDeviceQueue(device(), physical.queue_family, 0, &queue_);
  auto pool = tagged<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  pool.queueFamilyIndex = physical.queue_family;
  create(pool_, api().vkCreateCommandPool, device(), pool, doing);
  auto buffer = tagged<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  buffer.commandPool = pool_.get();
  buffer.commandBufferCount = 1;
  check(api().vkAllocateCommandBuffers(device(), &buffer, &commands_), doing);

  auto counter = tagged<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  counter.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
  const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &counter, 0};
  create(finished_, api().vkCreateSemaphore, device(), semaphore, doing);
  check_validation();
}

void Queue::check_validation() {
  if (const auto message = take_validation_message())
    throw Failed("Vulkan's validation: " + *message);
}

void Queue::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, work_writes, accesses};
  api().vkCmdPipelineBarrier(commands_, work_stages, stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

VkCommandBuffer Queue::recording() {
  if (failure_) throw Failed(*failure_);
  if (is_recording_) return commands_;
  auto begin = tagged<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  check(api().vkBeginCommandBuffer(commands_, &begin), "recording work");
  is_recording_ = true;
  return commands_;
}

VkCommandBuffer Queue::next_command() {
  if (recorded_ >= most_recorded && !is_kept_together_) finish();
  recording();
  // The submission before has ended with one, so a span of one command has none inside it.
  if (recorded_++ != 0) barrier(work_stages, work_accesses);
  return commands_;
}

void Queue::submit_and_wait() {
  barrier(work_stages | VK_PIPELINE_STAGE_HOST_BIT,
          work_accesses | VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  check(api().vkEndCommandBuffer(commands_), "recording work");

  ++submissions_;
  VkSemaphore semaphore = finished_.get();
  auto count =
      tagged<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  count.signalSemaphoreValueCount = 1;
  count.pSignalSemaphoreValues = &submissions_;
  auto work = tagged<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  work.pNext = &count;
  work.commandBufferCount = 1;
  work.pCommandBuffers = &commands_;
  work.signalSemaphoreCount = 1;
  work.pSignalSemaphores = &semaphore;
  check(api().vkQueueSubmit(queue_, 1, &work, nullptr), "submitting work");

  const VkSemaphoreWaitInfo wait{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &submissions_};
  check(api().vkWaitSemaphores(device(), &wait, UINT64_MAX), "waiting for the device");
  check(api().vkResetCommandPool(device(), pool_.get(), 0), "recording work");
}

void Queue::finish() {
  if (failure_) throw Failed(*failure_);
  if (is_recording_) {
    is_recording_ = is_kept_together_ = false;
    recorded_ = 0;
    try {
      submit_and_wait();
    } catch (const Error& error) {
      failure_ = error.what();  // The work is gone, so no buffer holds what its owner expects.
      throw Failed(*failure_);
    }
  }
  check_validation();
}

void Queue::finish_quietly() noexcept {
  try {
    if (has_commands()) finish();
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
}

}  // namespace assay::vulkan
