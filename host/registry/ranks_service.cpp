#include "host/registry/ranks_service.hpp"

#include <set>
#include <span>
#include <thread>

#include <poll.h>

#include <assay/error.hpp>

#include "host/verify/inspection.hpp"
#include "host/verify/lockstep.hpp"

namespace assay::host {
namespace {

std::set<const void*> launcher_users;
void (*rank_progress)() = nullptr;

assay_status broadcast_to_ranks(void* data, uint64_t bytes, const assay_sink* sink) {
  return guarded(sink, [&] {
    if (!is_rank()) return;
    const std::span own(static_cast<uint8_t*>(data), bytes);
    const Value first = lockstep().agree({.first = Value::list_of(own)}).first;
    if (first.list().size() != bytes) throw Failed("the ranks broadcast different lengths");
    for (size_t at = 0; at < bytes; ++at) own[at] = static_cast<uint8_t>(first.list()[at].count());
  });
}

}  // namespace

const assay_ranks* ranks_service() {
  static constexpr assay_ranks table{
      sizeof table,
      [] { return static_cast<uint32_t>(lockstep().rank); },
      [] { return static_cast<uint32_t>(lockstep().ranks); },
      [](uint32_t rank, const assay_elements* into, const assay_sink* sink) {
        return guarded(sink, [&] { read_checked_input(rank, *into); });
      },
      broadcast_to_ranks,
      [](assay_status (*barrier)(void*, const assay_sink*), void* context) noexcept {
        lockstep().barrier = [=] { call(barrier, context); };
      },
      [](const void* data) noexcept {
        if (data != nullptr) launcher_users.insert(data);
      },
      [](void (*progress)()) noexcept { rank_progress = progress; }};
  return &table;
}

void make_progress_until_readable(int descriptor) {
  pollfd watched{descriptor, POLLIN, 0};
  while (rank_progress != nullptr && poll(&watched, 1, 0) == 0) {
    rank_progress();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

bool is_launcher_required_by(const void* data) { return launcher_users.contains(data); }

}  // namespace assay::host
