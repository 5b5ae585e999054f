// Collectives between the processes of one machine, through shared memory. A rank that waits
// sleeps.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>
#include <vector>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <assay/dtype.hpp>
#include <assay/error.hpp>

namespace assay::test {

using Numbers = std::vector<double>;

class Exchange {
 public:
  /// Returns the path that the ranks open, which lasts as long as this process.
  static std::string create() {
    const int file = memfd_create("exchange", 0);
    if (ftruncate(file, sizeof(Shared)) != 0) throw Failed("cannot share memory");
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  }

  Exchange(const char* path, uint64_t rank, uint64_t ranks) : rank_(rank), ranks_(ranks) {
    void* memory =
        mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    if (memory == MAP_FAILED) throw Failed(std::string("cannot map ") + path);
    shared_ = static_cast<Shared*>(memory);
    if (rank == 0) {
      pthread_barrierattr_t attributes;
      pthread_barrierattr_init(&attributes);
      pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
      pthread_barrier_init(&shared_->barrier, &attributes, static_cast<unsigned>(ranks));
      shared_->is_ready = true;
    }
    while (!shared_->is_ready) usleep(1000);
  }

  uint64_t rank() const { return rank_; }
  uint64_t ranks() const { return ranks_; }

  /// Every rank's numbers.
  std::vector<Numbers> gather(const Numbers& own) const {
    Slot& slot = shared_->slots.at(rank_);
    if (own.size() > slot.numbers.size()) throw Failed("too much to exchange");
    slot.count = own.size();
    std::copy(own.begin(), own.end(), slot.numbers.begin());
    pthread_barrier_wait(&shared_->barrier);
    std::vector<Numbers> all;
    for (const Slot& each : std::span(shared_->slots).first(ranks_))
      all.emplace_back(each.numbers.begin(), each.numbers.begin() + each.count);
    pthread_barrier_wait(&shared_->barrier);
    return all;
  }

 private:
  struct Slot {
    size_t count;
    std::array<double, 1 << 16> numbers;
  };
  struct Shared {
    std::atomic<bool> is_ready;
    pthread_barrier_t barrier;
    std::array<Slot, 8> slots;
  };

  uint64_t rank_;
  uint64_t ranks_;
  Shared* shared_;
};

inline Numbers numbers_at(const void* address, assay_dtype dtype, uint64_t count) {
  Numbers numbers(count);
  decode(dtype, address, numbers);
  return numbers;
}

/// Of `count` elements from `first` on. Each step rounds, as in a ring.
inline Numbers sum_of(const std::vector<Numbers>& all, assay_dtype dtype, uint64_t first,
                      uint64_t count) {
  Numbers sum(count);
  for (const Numbers& each : all) {
    for (uint64_t i = 0; i < count; ++i) sum[i] = rounded(dtype, sum[i] + each[first + i]);
  }
  return sum;
}

/// Those elements of each rank, one rank after another.
inline Numbers parts_of(const std::vector<Numbers>& all, uint64_t first, uint64_t count) {
  Numbers parts;
  for (const Numbers& each : all) parts.insert(parts.end(), &each[first], &each[first] + count);
  return parts;
}

}  // namespace assay::test
