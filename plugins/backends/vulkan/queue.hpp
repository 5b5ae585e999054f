// An open device and its one queue. Commands are recorded, and run when the host waits for them.
#pragma once

#include <optional>

#include "physical_device.hpp"

namespace assay::vulkan {

class Queue {
 public:
  explicit Queue(const PhysicalDevice& physical);

  const PhysicalDevice& physical() const { return physical_; }
  VkDevice device() const { return device_.get(); }

  /// Where to record a dispatch or a copy, which then sees the writes of all before it.
  VkCommandBuffer next_command();
  /// Where to record a query.
  VkCommandBuffer recording();
  /// Keeps what is recorded until the next `finish` in one submission, however much it is.
  void keep_together() { is_kept_together_ = true; }

  bool has_commands() const { return recorded_ != 0; }

  /// Runs what is recorded, and waits. After a failure, every later call throws it again.
  void finish();
  /// For destructors, as recorded commands may use what they destroy.
  void finish_quietly() noexcept;

  /// Throws Failed if the validation layers have spoken.
  static void check_validation();

 private:
  struct DeviceCloser {
    void operator()(VkDevice device) const;
  };

  void barrier(VkPipelineStageFlags stages, VkAccessFlags accesses);
  void submit_and_wait();

  const PhysicalDevice& physical_;
  std::unique_ptr<VkDevice_T, DeviceCloser> device_;
  VkQueue queue_ = nullptr;
  Owned<VkCommandPool, &Api::vkDestroyCommandPool> pool_;
  Owned<VkSemaphore, &Api::vkDestroySemaphore> finished_;  ///< Counts the submissions.
  VkCommandBuffer commands_ = nullptr;
  uint64_t submissions_ = 0;
  uint32_t recorded_ = 0;
  bool is_recording_ = false;
  bool is_kept_together_ = false;
  std::optional<std::string> failure_;
};

}  // namespace assay::vulkan
