#include "queue.hpp"

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "abort_trap.hpp"

namespace assay::wgpu {
namespace {

/// A long batch is submitted in parts, as every recorded command holds host memory.
constexpr uint32_t most_recorded = 16384;

std::vector<WGPUFeatureName> features_of(const Adapter& adapter) {
  std::vector<WGPUFeatureName> features{
      WGPUFeatureName_TimestampQuery,       WGPUFeatureName_ShaderF16,
      feature(WGPUNativeFeature_ShaderF64), feature(WGPUNativeFeature_ShaderInt64),
      feature(WGPUNativeFeature_Subgroup),  feature(WGPUNativeFeature_MappablePrimaryBuffers)};
  std::erase_if(features, [&](WGPUFeatureName wanted) { return !adapter.has(wanted); });
  return features;
}

/// Without the heading that wgpu puts above every cause.
std::string cause_in(std::string message) {
  const std::string_view heading = "Caused by:";
  if (const size_t at = message.find(heading); at != std::string::npos) {
    message.erase(0, at + heading.size());
  }
  message.erase(0, message.find_first_not_of(" \n"));
  message.erase(message.find_last_not_of(" \n") + 1);
  return message;
}

}  // namespace

Queue::Queue(const Adapter& adapter) : adapter_(adapter) {
  const std::vector<WGPUFeatureName> features = features_of(adapter);
  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &adapter.limits;

  descriptor.uncapturedErrorCallbackInfo.userdata1 = this;
  descriptor.uncapturedErrorCallbackInfo.callback = [](const WGPUDevice*, WGPUErrorType,
                                                       WGPUStringView message, void* self, void*) {
    static_cast<Queue*>(self)->keep_error(message);
  };
  descriptor.deviceLostCallbackInfo.mode = WGPUCallbackMode_AllowSpontaneous;
  descriptor.deviceLostCallbackInfo.callback = [](const WGPUDevice*, WGPUDeviceLostReason,
                                                  WGPUStringView, void*,
                                                  void*) { device_is_lost = true; };

  // wgpu-native answers before it returns.
  WGPURequestDeviceCallbackInfo answer{};
  answer.mode = WGPUCallbackMode_AllowSpontaneous;
  answer.userdata1 = this;
  answer.callback = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message,
                       void* self, void*) {
    static_cast<Queue*>(self)->device_.reset(device);
    if (device == nullptr) static_cast<Queue*>(self)->keep_error(message);
  };
  api().wgpuAdapterRequestDevice(adapter.handle.get(), &descriptor, answer);
  check("opening the device");
  queue_.reset(api().wgpuDeviceGetQueue(device()));
}

void Queue::keep_error(WGPUStringView message) {
  if (!error_) error_ = cause_in(text_of(message));  // Later errors follow from the first.
}

void Queue::check(std::string_view doing) {
  if (device_is_lost) {
    throw Failed(fmt::format(
        "{}: the device was lost, by a fault, a kernel that outran the driver's watchdog or a lack "
        "of memory; the system's log may say which",
        doing));
  }
  const std::optional<std::string> error = std::exchange(error_, std::nullopt);
  if (!error) return;
  // wgpu-native gives this the type of any other error.
  if (error->find("Not enough memory left") != std::string::npos) {
    throw Unsupported(fmt::format("{}: the device is out of memory; try a smaller problem", doing));
  }
  throw Failed(fmt::format("{}: {}", doing, *error));
}

WGPUCommandEncoder Queue::encoder() {
  end_pass();
  if (++recorded_ > most_recorded) submit();
  if (!encoder_) {
    check("recording work");
    encoder_.reset(api().wgpuDeviceCreateCommandEncoder(device(), nullptr));
  }
  return encoder_.get();
}

WGPUComputePassEncoder Queue::pass() {
  if (!pass_ || ++recorded_ > most_recorded) begin_pass(nullptr);
  return pass_.get();
}

void Queue::begin_pass(const WGPUComputePassTimestampWrites* timestamps) {
  WGPUComputePassDescriptor descriptor{};
  descriptor.timestampWrites = timestamps;
  WGPUCommandEncoder recording = encoder();
  pass_.reset(api().wgpuCommandEncoderBeginComputePass(recording, &descriptor));
  pass_is_timed_ = timestamps != nullptr;
}

void Queue::end_pass() {
  if (pass_) api().wgpuComputePassEncoderEnd(pass_.get());
  pass_.reset();
  pass_is_timed_ = false;
}

void Queue::begin_span(WGPUQuerySet queries) {
  const WGPUComputePassTimestampWrites both{queries, 0, 1};
  begin_pass(&both);
}

void Queue::end_span(WGPUQuerySet queries) {
  // If a copy or a wait has ended the span's pass early, an empty pass writes the end anew.
  const WGPUComputePassTimestampWrites end{queries, WGPU_QUERY_SET_INDEX_UNDEFINED, 1};
  if (!pass_is_timed_) begin_pass(&end);
  end_pass();
}

void Queue::submit() {
  end_pass();
  recorded_ = 0;
  OwnedCommands commands;
  if (encoder_) commands.reset(api().wgpuCommandEncoderFinish(encoder_.get(), nullptr));
  encoder_.reset();
  check("running the enqueued work");  // Submitting invalid commands would abort.

  // With no commands, it still sends what wgpuQueueWriteBuffer has staged.
  WGPUCommandBuffer list = commands.get();
  if (!returns_without_abort([&] { api().wgpuQueueSubmit(handle(), list ? 1 : 0, &list); }))
    device_is_lost = true;
  check("submitting work");
}

void Queue::finish() {
  submit();
  if (!returns_without_abort([&] { api().wgpuDevicePoll(device(), 1, nullptr); }))
    device_is_lost = true;
  check("waiting for the device");
}

}  // namespace assay::wgpu
