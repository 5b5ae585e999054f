// The backend: cards, their memory, one queue on each, and a timer. It knows no workload.
#include <assay/backend.hpp>

#include "driver_api.hpp"

namespace {

struct Memory : assay::Buffer {
  Memory(driver_queue* queue, uint64_t bytes) {
    check(api().driver_allocate(queue, bytes, &handle));
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() override { api().driver_free(handle); }

  driver_memory* handle = nullptr;
};

driver_memory* handle_of(assay::Buffer& buffer) { return static_cast<Memory&>(buffer).handle; }

// Each further ability is one more base class: see backend.hpp.
class Card final : public assay::Device, public assay::HasQueue, public assay::HasNative {
 public:
  // Sensors find a card by its `uuid` or `pci`, and a suite's `require` takes any of its facts.
  static assay::Value::List list() {
    assay::Value::List cards;
    for (uint32_t index = 0; const driver_card* card = api().driver_describe(index); ++index) {
      cards.emplace_back(assay::Value::Map{{"name", card->name},
                                           {"kind", "other"},
                                           {"uuid", card->uuid},
                                           {"memory_bytes", card->memory_bytes},
                                           {"tiles", card->tiles},
                                           {"firmware", card->firmware}});
    }
    if (cards.empty()) throw assay::Unavailable("the driver finds no card");
    return cards;
  }

  Card(uint32_t index, const assay::Value& /*options*/) {
    check(api().driver_open(index, &queue_));
  }
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card() override { api().driver_close(queue_); }

  std::unique_ptr<assay::Buffer> allocate(uint64_t bytes, uint32_t place,
                                          uint32_t /*peer*/) override {
    if (place != ASSAY_PLACE_DEVICE) throw assay::Unsupported("it allocates on the device only");
    return std::make_unique<Memory>(queue_, bytes);
  }

  // Both copies wait for earlier work. Offsets and lengths need not be aligned.
  void write(assay::Buffer& buffer, uint64_t offset, std::span<const std::byte> from) override {
    api().driver_write({handle_of(buffer), offset}, from.data(), from.size());
  }
  void read(assay::Buffer& buffer, uint64_t offset, std::span<std::byte> to) override {
    api().driver_read({handle_of(buffer), offset}, to.data(), to.size());
  }

  // The host stops its clock when this returns, so it must not return before the work is done.
  void sync() override { api().driver_finish(queue_); }

  // A solution in another plugin sees only these two: the driver's own handles.
  void* native_buffer(assay::Buffer& buffer) noexcept override { return handle_of(buffer); }
  void* native_handle(std::string_view name) noexcept override {
    return name == "queue" ? queue_ : nullptr;
  }

  // `spans.enqueue()` calls the solution, once or many times, so its work lands between the two
  // timestamps on the same queue.
  static void time(Card& card, const assay::Spans& spans, std::span<double> times_ns) {
    for (double& time_ns : times_ns) {
      spans.prepare();
      api().driver_enqueue_timestamp(card.queue_, &card.start_ns_);
      spans.enqueue();
      api().driver_enqueue_timestamp(card.queue_, &card.end_ns_);
      card.sync();
      time_ns = static_cast<double>(card.end_ns_ - card.start_ns_);
    }
  }

 private:
  driver_queue* queue_ = nullptr;
  int64_t start_ns_ = 0;  // Not on the stack: the card may write it after `enqueue` has thrown.
  int64_t end_ns_ = 0;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_backend<Card>(plugin,
                           {.name = "npu",
                            .help = "a stand-in device, made of a thread and the heap",
                            .facts = {assay::integer_field("tiles", "how many of its tiles work"),
                                      assay::text_field("firmware", "the version of its firmware")},
                            .timers = {{.name = "timestamps",
                                        .help = "the card's own clock",
                                        .resolution_ns = 1,
                                        .time = Card::time}}});
}
