// The part of a Driver in which CUDA's and HIP's calls differ only in their names and handles.
#pragma once

#include <array>
#include <functional>

#include "driver.hpp"

namespace assay::gpu {

/// `Api` has the vendor's calls and types under the names that are used here, and `check`.
template <class Api>
class VendorDriver : public Driver {
 public:
  bool can_reach(uint32_t device, uint32_t peer) const final {
    int can = 0;
    check(api_.can_access_peer(&can, api_.device_at(device), api_.device_at(peer)),
          "asking about a peer");
    return can != 0;
  }

  void synchronise() const final { check(api_.synchronise(), "waiting for the device"); }

  uint64_t free_bytes() const final {
    size_t free = 0;
    size_t total = 0;
    check(api_.get_memory_info(&free, &total), "asking for the free memory");
    return free;
  }

  void record(void* event, void* stream) const final {
    check(api_.record_event(Event(event), Stream(stream)), "recording an event");
  }

  void wait(void* event) const final {
    check(api_.wait_for_event(Event(event)), "waiting for the device");
  }

  float elapsed_ms(void* start, void* stop) const final {
    float time_ms = 0;
    check(api_.get_elapsed_time(&time_ms, Event(start), Event(stop)), "reading an event's time");
    return time_ms;
  }

  Owned capture(void* stream, const std::function<void()>& enqueue) const final {
    check(api_.begin_capture(Stream(stream), Api::capture_this_thread), "starting a capture");
    typename Api::Graph graph = nullptr;
    try {
      enqueue();
    } catch (...) {
      if (api_.end_capture(Stream(stream), &graph) == 0) api_.destroy_graph(graph);
      throw;
    }
    check(api_.end_capture(Stream(stream), &graph), "ending the capture");
    Owned captured = own(graph, api_.destroy_graph);
    size_t nodes = 0;
    check(api_.get_graph_nodes(graph, nullptr, &nodes), "looking at the graph");
    if (nodes == 0) throw Unsupported("it put nothing on the stream");
    return instantiate(std::move(captured));
  }

  void replay(void* graph, void* stream) const final {
    check(api_.launch_graph(typename Api::GraphExec(graph), Stream(stream)), "launching the graph");
  }

  Function load(const Binary& binary) const final {
    Owned module = load_module(binary.code);
    typename Api::Function function = nullptr;  // Even with lazy loading, asking for it loads it.
    check(api_.get_function(&function, typename Api::Module(module.get()), binary.symbol.c_str()),
          "finding the entry");
    const auto get = [&](auto attribute) {
      int value = 0;
      check(api_.get_function_attribute(&value, attribute, function), "asking about the kernel");
      return static_cast<uint32_t>(value);
    };
    return {std::move(module), function, get(Api::function_block_threads),
            get(Api::function_shared_bytes)};
  }

  void launch(void* function, Dimensions grid, Dimensions block, uint32_t shared_bytes,
              void** arguments, void* stream) const final {
    check(api_.launch_kernel(typename Api::Function(function), grid[0], grid[1], grid[2], block[0],
                             block[1], block[2], shared_bytes, Stream(stream), arguments, nullptr),
          "launching the kernel");
  }

 protected:
  using Stream = typename Api::Stream;
  using Event = typename Api::Event;

  virtual Owned instantiate(Owned graph) const = 0;
  virtual Owned load_module(const std::string& code) const = 0;

  void check(typename Api::Result result, const char* doing) const { api_.check(result, doing); }

  template <class Handle>
  static Owned own(Handle handle, typename Api::Result (*destroy)(Handle)) {
    return {handle, [destroy](void* done) { destroy(static_cast<Handle>(done)); }};
  }

  uint32_t attribute(uint32_t index, int number) const {
    int value = 0;
    check(api_.get_attribute(&value, typename Api::Attribute(number), api_.device_at(index)),
          "asking about the device");
    return value;
  }

  /// The attributes for y and z follow that for x.
  Dimensions attributes_from(uint32_t index, int x) const {
    return {attribute(index, x), attribute(index, x + 1), attribute(index, x + 2)};
  }

  /// With only its name, PCI address and memory.
  Properties identify(uint32_t index) const {
    const auto device = api_.device_at(index);
    Properties found;
    std::array<char, 256> text{};
    check(api_.get_name(text.data(), text.size() - 1, device), "asking for the device's name");
    found.name = text.data();
    if (api_.get_pci_address(text.data(), text.size() - 1, device) == 0) found.pci = text.data();
    check(api_.get_total_memory(&found.memory_bytes, device), "asking for the device's memory");
    return found;
  }

  Api api_;
};

}  // namespace assay::gpu
