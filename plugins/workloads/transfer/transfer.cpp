// One copy between the host, the device and its peers.
#include <cstring>

#include <assay/random.hpp>
#include <assay/tally.hpp>

namespace assay {
namespace {

class Transfer : public Problem {
 public:
  explicit Transfer(const Value& params) : bytes_(params["bytes"].count()) {
    const std::string& direction = params["direction"].text();
    if (params.has("peer") != (direction == "peer")) {
      throw Invalid(params.has("peer") ? "peer is for direction: peer alone; leave it out"
                                       : "peer must name a device, or be \"each\"");
    }
    Tensor from = make_tensor("from", ASSAY_ROLE_IN, ASSAY_U8, {bytes_});
    Tensor to = make_tensor("to", ASSAY_ROLE_OUT, ASSAY_U8, {bytes_});
    const bool pinned = params["memory"].text() == "pinned";
    const uint32_t host = pinned ? ASSAY_PLACE_PINNED : ASSAY_PLACE_PAGEABLE;
    if (direction == "h2d") from.place = host;
    if (direction == "d2h") to.place = host;
    if (direction == "peer") {
      to.place = ASSAY_PLACE_PEER;
      to.peer = static_cast<uint32_t>(params["peer"].count());
    }
    tensors = {from, to};
    read_bytes = bytes_;  // A link carries each byte once.
    ceiling = ASSAY_CEILING_APART;
  }

  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    const Random random(seed, 0);
    std::array<uint32_t, 1024> words;
    for (uint64_t done = 0; done < into.count;) {
      const uint64_t first = into.first + done;
      const uint64_t skipped = first % 4;
      const uint64_t count = std::min(into.count - done, sizeof words - skipped);
      random.generate(first / 4, ceil_div(skipped + count, 4), words.data(),
                      [](uint32_t word) { return word; });
      std::memcpy(static_cast<char*>(into.data) + done,
                  reinterpret_cast<const char*>(words.data()) + skipped, count);
      done += count;
    }
  }

  Checked check(const Evidence& evidence) const override {
    constexpr uint64_t chunk = 131072;
    const auto compare = [&](uint64_t task, Tally& tally) {
      const uint64_t first = task * chunk;
      std::vector<uint8_t> sent(std::min(chunk, bytes_ - first));
      std::vector<uint8_t> arrived(sent.size());
      evidence.raw_input(0, first, sent.size(), sent.data());
      evidence.raw_output(1, first, sent.size(), arrived.data());
      if (sent == arrived) {
        tally.add_equal(sent.size());
        return;
      }
      for (uint64_t i = 0; i < sent.size(); ++i) {
        tally.compare(first + i, arrived[i], {static_cast<double>(sent[i])});
      }
    };
    return tally_in_parallel(evidence, 1, ceil_div(bytes_, chunk), compare).verdict();
  }

 private:
  uint64_t bytes_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_workload<Transfer>(
      plugin,
      {.name = "transfer",
       .help = "a copy between the host, the device and its peers",
       .params = {size_field("bytes", "how much is copied").unit("bytes").fallback("64MiB"),
                  choice_field("direction", "h is the host and d the device",
                               {"h2d", "d2h", "d2d", "peer"}),
                  choice_field("memory", "the host's side of h2d and d2h", {"pinned", "pageable"}),
                  Field(ASSAY_FIELD_PEER, "peer", "the device that a peer copy goes to")
                      .fallback("direction == 'peer' ? 'each' : 'none'")}});
}
