// Choosing what lies beneath a plugin in a test: a real card, or stand-ins.
//
// A process can hold only one library of a soname, so each such test needs a process of its own, as
// CTest gives it.
#pragma once

#include <cstdlib>

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <assay/error.hpp>

#include "mock_driver.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {

inline void* open_stand_in(const std::string& name) {
  const std::string file = build_folder() + "/tests/stand_ins/" + name + ".so";
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw Unavailable(dlerror());
  return library;
}

inline MockDriver& use_mock_driver(bool with_mock_cupti = true) {
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
    unsetenv(name);
  }
  void* library = open_stand_in("mock_driver");
  if (dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != library) {
    throw Failed("this process has another driver already: run each test alone, as CTest does");
  }
#if __has_include(<cupti.h>)
  if (with_mock_cupti) open_stand_in("mock_cupti");
#endif
  return reinterpret_cast<decltype(&mock_driver)>(dlsym(library, "mock_driver"))();
}

struct Platform {
  const char* name;
  const char* backend;
  bool mock = false;
  bool hip_on_cuda = false;

  friend void PrintTo(const Platform& platform, std::ostream* out) { *out << platform.name; }
};

inline std::string platform_name(const testing::TestParamInfo<Platform>& info) {
  return info.param.name;
}

/// Skips without a real card. On the mock, fails a test that misuses the driver or leaks.
class OnPlatform : public testing::TestWithParam<Platform> {
 protected:
  void SetUp() override {
    if (GetParam().mock) mock = &use_mock_driver();
    try {
      if (!GetParam().mock && dlsym(RTLD_DEFAULT, "mock_driver") != nullptr) {
        throw Unavailable("this process has the mock driver");
      }
      if (GetParam().hip_on_cuda) open_stand_in("hip_on_cuda");
      devices = devices_of(GetParam().backend);
    } catch (const Unavailable& missing) {
      if (mock != nullptr) throw;
      GTEST_SKIP() << missing.what();
    }
  }

  void TearDown() override {
    if (mock == nullptr) return;
    EXPECT_EQ(mock->misuses, 0);
    EXPECT_EQ(mock->live_handles, 0);
  }

  MockDriver* mock = nullptr;
  Value::List devices;
};

/// Matches a call that throws that kind of error, with that text in it.
template <class Kind>
auto Refuses(const std::string& text) {
  return testing::ThrowsMessage<Kind>(testing::HasSubstr(text));
}

}  // namespace assay::test
