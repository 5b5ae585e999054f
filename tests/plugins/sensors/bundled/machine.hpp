// A machine that is only files in a folder, and a watch on it whose time the test tells.
#pragma once

#include <cstdlib>
#include <memory>

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "polling/polled_sensors.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {

using Files = std::vector<std::pair<std::string, std::string>>;

class Machine : public testing::Test {
 protected:
  Machine() { setenv("ASSAY_SYSTEM_ROOT", root_.path().c_str(), 1); }
  ~Machine() override { unsetenv("ASSAY_SYSTEM_ROOT"); }

  /// Each text gets the newline that the kernel ends it with.
  void put(const std::string& folder, const Files& files) {
    for (const auto& [name, text] : files)
      add_once(written_, root_.write(folder + name, text + "\n"));
  }

  /// Overwrites every file that has been put, but for those that say what a device is.
  void spoil_all(const std::string& text) {
    for (const std::string& path : written_) {
      if (path.ends_with("name") || path.ends_with("label") || path.ends_with("uevent")) continue;
      root_.write(path.substr(root_.path().size()), text);
    }
  }

  void leave_containers() {
    root_.write("proc/self/ns/.keep", "");
    ASSERT_EQ(symlink("pid:[4026531836]", root_.path("proc/self/ns/pid").c_str()), 0);
  }

  template <class Derived>
  void watch(Value::Map facts) {
    watch_ = std::make_unique<Derived>(Value(std::move(facts)));
  }

  /// Two seconds later, when everything is due again.
  sensors::Readings next(const sensors::ProcessIds& ours = {}) {
    return watch_->read_at(now_ += sensors::RateLimiter::longest_period, ours);
  }

  /// With no time since the last.
  sensors::Readings at_once() { return watch_->read_at(now_, {}); }

  Scratch root_;
  Words written_;
  std::unique_ptr<sensors::PolledSensors> watch_;
  sensors::TimePoint now_ = sensors::Clock::now();
};

/// Texts that no sensor may take for a number.
inline const Words nonsense{
    "", "\n", "N/A\n", "12abc\n", "1e3\n", "99999999999999999999999\n", std::string(3, '\0')};

/// Exactly these numbers, in any order.
inline void expect_numbers(const sensors::Readings& readings,
                           const std::vector<std::pair<std::string, double>>& expected) {
  Words names;
  for (const auto& [name, number] : expected) {
    names.push_back(name);
    if (readings.numbers.has(name)) {
      EXPECT_NEAR(readings.numbers[name].real(), number, 1e-9) << name;
    }
  }
  EXPECT_THAT(keys_of(readings.numbers), testing::UnorderedElementsAreArray(names));
}

inline auto warns_of(const std::string& text) {
  return testing::ElementsAre(testing::HasSubstr(text));
}

}  // namespace assay::test
