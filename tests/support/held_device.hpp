// A device driven through the C ABI, as the host drives it. Each backend's tests derive from it.
#pragma once

#include <string>
#include <vector>

#include <assay/abilities/compiler.h>
#include <assay/error.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {

/// Owns the buffers and kernels that are made through it.
class HeldDevice {
 public:
  HeldDevice(const std::string& backend, uint32_t index) : backend_(backend_named(backend)) {
    const Value options = Value::Map{};
    call(backend_.open, backend_.data, index, ValueView(options).get(), &device_);
  }
  HeldDevice(const HeldDevice&) = delete;
  HeldDevice& operator=(const HeldDevice&) = delete;
  ~HeldDevice() {
    for (assay_kernel* kernel : kernels_) compiler().release(device_, kernel);
    release_buffers();
    backend_.close(device_);
  }

  assay_device* get() const { return device_; }

  template <class Table>
  const Table& ability(const char* name) const {
    return *static_cast<const Table*>(backend_.ability(backend_.data, name));
  }

  assay_buffer* allocate(uint64_t bytes, uint32_t place = ASSAY_PLACE_DEVICE, uint32_t peer = 0) {
    assay_buffer* buffer = nullptr;
    call(backend_.allocate, device_, bytes, place, peer, &buffer);
    return buffers_.emplace_back(buffer);
  }
  void release(assay_buffer* buffer) {
    std::erase(buffers_, buffer);
    backend_.release(device_, buffer);
  }
  void release_buffers() {
    for (assay_buffer* buffer : std::exchange(buffers_, {})) backend_.release(device_, buffer);
  }

  void write(assay_buffer* buffer, uint64_t offset_bytes, const std::string& bytes) {
    call(backend_.write, device_, buffer, offset_bytes, bytes.data(), bytes.size());
  }
  std::string read(assay_buffer* buffer, uint64_t offset_bytes, uint64_t length) {
    std::string bytes(length, '?');
    call(backend_.read, device_, buffer, offset_bytes, bytes.data(), length);
    return bytes;
  }
  void sync() { call(backend_.sync, device_); }

 protected:
  const assay_compiler& compiler() const { return ability<assay_compiler>(ASSAY_COMPILER); }

  assay_kernel* compile_source(const assay_source& source) {
    assay_kernel* kernel = nullptr;
    call(compiler().compile, device_, &source, &kernel);
    return kernels_.emplace_back(kernel);
  }

  const assay_backend& backend_;
  assay_device* device_ = nullptr;

 private:
  std::vector<assay_buffer*> buffers_;
  std::vector<assay_kernel*> kernels_;
};

}  // namespace assay::test
