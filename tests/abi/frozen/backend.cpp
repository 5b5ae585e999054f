// A backend, and one solution that runs on it. The device is a stand-in: its memory is the heap,
// and its queue is a thread that runs one kernel at a time. Replace them with calls to a driver.
#include <cstring>
#include <functional>
#include <thread>

#include <assay/backend.hpp>
#include <assay/solution.hpp>

namespace {

struct Memory : assay::Buffer {
  explicit Memory(uint64_t size) : bytes(new std::byte[size]) {}

  static std::byte* at(assay::Buffer& buffer, uint64_t offset) {
    return static_cast<Memory&>(buffer).bytes.get() + offset;
  }

  std::unique_ptr<std::byte[]> bytes;
};

// Each further ability is one more base class: see backend.hpp.
class Device : public assay::Device, public assay::HasQueue {
 public:
  // With no driver or no device, throw assay::Unavailable and name what is missing.
  static assay::Value::List list() {
    return {assay::Value::Map{{"name", "A stand-in"}, {"kind", "other"}}};
  }

  Device(uint32_t index, const assay::Value& /*options*/) {
    if (index != 0) throw assay::Invalid("there is only the device 0");
  }
  ~Device() override { Device::sync(); }

  std::unique_ptr<assay::Buffer> allocate(uint64_t bytes, uint32_t place,
                                          uint32_t /*peer*/) override {
    if (place != ASSAY_PLACE_DEVICE) throw assay::Unsupported("it allocates on the device only");
    return std::make_unique<Memory>(bytes);
  }

  void write(assay::Buffer& buffer, uint64_t offset, std::span<const std::byte> from) override {
    sync();
    std::memcpy(Memory::at(buffer, offset), from.data(), from.size());
  }

  void read(assay::Buffer& buffer, uint64_t offset, std::span<std::byte> to) override {
    sync();
    std::memcpy(to.data(), Memory::at(buffer, offset), to.size());
  }

  // The host stops its clock when this returns, so it must not return before the work is done.
  void sync() override {
    if (running_.joinable()) running_.join();
  }

  // Waits for the kernel before, and starts this one.
  void start(std::function<void()> kernel) {
    sync();
    running_ = std::thread(std::move(kernel));
  }

 private:
  std::thread running_;
};

// The solution, for the bundled workload vector_add: c = a + b.
class Addition : public assay::Operation {
 public:
  static assay::Value accept(const assay::Job& job) {
    if (job.tensor("a").dtype != ASSAY_F32) throw assay::Unsupported("it adds f32 only");
    return {};
  }

  // The handle of a device that add_backend() offers is the address of that class.
  Addition(const assay::Job& job, const assay::Value& /*knobs*/)
      : device_(*reinterpret_cast<Device*>(job.device())),
        a_(floats(job.tensor("a"))),
        b_(floats(job.tensor("b"))),
        c_(floats(job.tensor("c"))),
        n_(job.params()["n"].count()) {
    flags = ASSAY_OPERATION_SYNCHRONISES;  // As start() may wait.
  }
  ~Addition() override { device_.sync(); }

  void enqueue() override {
    device_.start([this] {
      for (uint64_t i = 0; i < n_; ++i) c_[i] = a_[i] + b_[i];
    });
  }

 private:
  static float* floats(const assay::Tensor& tensor) {
    return reinterpret_cast<float*>(Memory::at(*tensor.buffer, tensor.offset_bytes));
  }

  Device& device_;
  const float* a_;
  const float* b_;
  float* c_;
  uint64_t n_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_backend<Device>(
      plugin, {.name = "frozen", .help = "a stand-in device, made of a thread and the heap"});
  assay::add_solution<Addition>(
      plugin,
      {.name = "plain", .help = "a plain loop", .workload = "vector_add", .backend = "frozen"});
}
