// An OpenCL device driven through the backend's own tables, as the host would.
#pragma once

#include <assay/abilities/compiler.h>

#include "targets.hpp"

namespace assay::test {

/// Owns the buffers and kernels that are made through it.
class OpenDevice {
 public:
  explicit OpenDevice(const Target& target) : backend_(backend_named(target.backend)) {
    const Value options = Value::Map{};
    call(backend_.open, backend_.data, target.device, ValueView(options).get(), &device_);
  }
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice() {
    for (assay_kernel* kernel : kernels_) compiler().release(device_, kernel);
    release_buffers();
    backend_.close(device_);
  }

  assay_device* get() const { return device_; }

  template <class Table>
  const Table& ability(const char* name) const {
    return *static_cast<const Table*>(backend_.ability(backend_.data, name));
  }

  assay_buffer* allocate(uint64_t bytes, uint32_t place = ASSAY_PLACE_DEVICE) {
    assay_buffer* buffer = nullptr;
    call(backend_.allocate, device_, bytes, place, 0, &buffer);
    return buffers_.emplace_back(buffer);
  }
  void release_buffers() {
    for (assay_buffer* buffer : std::exchange(buffers_, {})) backend_.release(device_, buffer);
  }

  void write(assay_buffer* buffer, uint64_t offset_bytes, const std::string& bytes) {
    call(backend_.write, device_, buffer, offset_bytes, bytes.data(), bytes.size());
  }
  std::string read(assay_buffer* buffer, uint64_t offset_bytes, uint64_t count) {
    std::string bytes(count, '?');
    call(backend_.read, device_, buffer, offset_bytes, bytes.data(), count);
    return bytes;
  }
  void sync() { call(backend_.sync, device_); }

  /// The kernel called `entry`, in a file called mine.cl.
  assay_kernel* compile(const char* text, const Value& defines = {}, const char* flag = nullptr) {
    const ValueView view(defines);
    const char* flags[] = {flag, nullptr};
    const assay_source source{sizeof source, "opencl", "mine.cl", text, "entry", view.get(), flags};
    assay_kernel* kernel = nullptr;
    call(compiler().compile, device_, &source, &kernel);
    return kernels_.emplace_back(kernel);
  }

  static assay_argument part(assay_buffer* buffer, uint64_t offset_bytes, uint64_t bytes) {
    return {sizeof(assay_argument), buffer, offset_bytes, bytes, nullptr};
  }

  /// One block.
  void launch(assay_kernel* kernel, uint64_t threads, const std::vector<assay_argument>& arguments,
              uint64_t shared_bytes = 0) {
    std::vector<const assay_argument*> list(arguments.size() + 1);
    for (size_t i = 0; i < arguments.size(); ++i) list[i] = &arguments[i];
    const assay_launch shape{sizeof shape, {1, 1, 1}, {threads, 1, 1}, shared_bytes, list.data()};
    call(compiler().launch, device_, kernel, &shape);
  }

  void run(const char* text, uint64_t threads, const std::vector<assay_argument>& arguments) {
    launch(compile(text), threads, arguments);
    sync();
  }

 private:
  const assay_compiler& compiler() const { return ability<assay_compiler>(ASSAY_COMPILER); }

  const assay_backend& backend_;
  assay_device* device_ = nullptr;
  std::vector<assay_buffer*> buffers_;
  std::vector<assay_kernel*> kernels_;
};

}  // namespace assay::test
