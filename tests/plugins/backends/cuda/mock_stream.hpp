// The mock driver's stream: commands run in order on a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "mock_driver.hpp"

class MockStream {
 public:
  /// Gets the stream's time, and returns how long it took.
  using Command = std::function<double(double now_ns)>;

  MockStream() = default;
  MockStream(const MockStream&) = delete;
  MockStream& operator=(const MockStream&) = delete;
  ~MockStream() {
    push(nullptr);
    thread_.join();
  }

  /// Blocks while the queue is full. Returns the command's number.
  uint64_t push(Command command) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue_.size() < MockDriver::queue_depth; });
    queue_.push_back(std::move(command));
    changed_.notify_all();
    return ++pushed_;
  }

  /// For that command, or for all so far.
  void wait(uint64_t number = UINT64_MAX) {
    std::unique_lock lock(mutex_);
    number = std::min(number, pushed_);
    changed_.wait(lock, [&] { return done_ >= number; });
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    for (double now_ns = 0;; ++done_, changed_.notify_all()) {
      const bool idle = queue_.empty() || done_ == 0;
      changed_.wait(lock, [&] { return !queue_.empty(); });
      if (idle) now_ns = std::max(now_ns, latest_ns.load()) + MockDriver::distraction_ns;
      const Command command = std::move(queue_.front());
      queue_.pop_front();
      if (!command) return;
      lock.unlock();
      now_ns += command(now_ns);
      if (now_ns > latest_ns) latest_ns = now_ns;
      lock.lock();
    }
  }

  static inline std::atomic<double> latest_ns = 0;  // Of any stream.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Command> queue_;
  uint64_t pushed_ = 0;
  uint64_t done_ = 0;
  std::thread thread_{&MockStream::serve, this};
};
