// An open device and its buffers, each with one owner. Failures throw.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include <assay/backend.h>
#include <assay/error.hpp>

#include "host/abi/facts.hpp"

namespace assay::host {

template <class Table>
std::optional<Table> ability_of(const assay_backend& backend, const char* name) {
  const void* table = backend.ability != nullptr ? backend.ability(backend.data, name) : nullptr;
  if (table == nullptr) return std::nullopt;
  return whole(static_cast<const Table*>(table));
}

class OpenDevice {
 public:
  struct Release {
    const OpenDevice* device;
    void operator()(assay_buffer* buffer) const;
  };
  using Buffer = std::unique_ptr<assay_buffer, Release>;

  /// `facts` are as the backend listed them, but with the `threads` to open it with.
  OpenDevice(const assay_backend& backend, uint32_t index, Value facts);
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice();

  const assay_backend& backend() const { return backend_; }
  assay_device* handle() const { return handle_; }
  const Value& facts() const { return facts_; }
  bool is_cpu() const { return Facts(facts_).is_cpu(); }
  /// Whether work goes on after the call that enqueued it.
  bool has_queue() const { return backend_.sync != nullptr; }

  Buffer allocate(uint64_t bytes, uint32_t place = ASSAY_PLACE_DEVICE, uint32_t peer = 0) const;
  /// These two may be called from several threads.
  void write(assay_buffer* buffer, uint64_t offset_bytes, std::span<const std::byte> from) const;
  void read(assay_buffer* buffer, uint64_t offset_bytes, std::span<std::byte> to) const;
  void sync() const;
  /// Nothing if the backend cannot tell.
  std::optional<uint64_t> free_bytes() const;

 private:
  assay_backend backend_;
  Value facts_;
  assay_device* handle_ = nullptr;
  mutable std::mutex copying_;
};

}  // namespace assay::host
