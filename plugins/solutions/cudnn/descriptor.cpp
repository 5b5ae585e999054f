#include "descriptor.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cuda/toolkit.hpp"

namespace assay::cudnn {

Library Api::open() {
  cuda::forget_precision_overrides();
  return {cuda::toolkit_files({"libcudnn.so.9"}), "install cuDNN 9"};
}

const Api& api() {
  static const Api opened;
  return opened;
}

void check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> cause{};
  api().cudnnGetLastErrorString(cause.data(), cause.size() - 1);
  const auto text = fmt::format("cuDNN: {} {}", api().cudnnGetErrorString(status), cause.data());
  switch (status) {
    case CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER:
      throw Unavailable(text + "; update NVIDIA's driver");
    case CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH:
      throw Unavailable(text + "; it takes a cuDNN with kernels for this card");
    case CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED:
      throw Unavailable(text + "; put all of cuDNN's libraries on the loader's path");
    default: break;
  }
  const bool refused = CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
  throw_for(refused ? ASSAY_UNSUPPORTED : ASSAY_FAILED, text);
}

Descriptor::Descriptor(cudnnBackendDescriptorType_t kind) {
  check(api().cudnnBackendCreateDescriptor(kind, &state_->handle));
}

Descriptor& Descriptor::set(Name name, const std::vector<Descriptor>& parts) {
  std::vector<cudnnBackendDescriptor_t> handles;
  for (const Descriptor& part : parts) {
    handles.push_back(part.get());
    state_->parts.push_back(part.state_);
  }
  return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::ssize(handles), handles.data());
}

Descriptor& Descriptor::finish() {
  check(api().cudnnBackendFinalize(get()));
  return *this;
}

std::vector<Descriptor> Descriptor::parts(Name name, cudnnBackendDescriptorType_t kind,
                                          int64_t most) const {
  std::vector<Descriptor> found;
  std::vector<cudnnBackendDescriptor_t> handles;
  while (std::ssize(found) < most) {
    handles.push_back(found.emplace_back(kind).get());
    found.back().state_->parts.push_back(state_);
  }
  const int64_t count = read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, most, handles.data());
  found.erase(found.begin() + count, found.end());
  return found;
}

Descriptor& Descriptor::set(Name name, cudnnBackendAttributeType_t type, int64_t count,
                            const void* from) {
  check(api().cudnnBackendSetAttribute(get(), name, type, count, from));
  return *this;
}

int64_t Descriptor::read(Name name, cudnnBackendAttributeType_t type, int64_t most,
                         void* to) const {
  int64_t count = 0;
  check(api().cudnnBackendGetAttribute(get(), name, type, most, &count, to));
  return std::min(count, most);
}

}  // namespace assay::cudnn
