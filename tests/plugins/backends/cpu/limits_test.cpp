#include "plugins/backends/cpu/limits.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

namespace assay::cpu {
namespace {

constexpr const char* v2_mounts =
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

class CpuLimits : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    put("/proc/meminfo", "MemTotal:        8000 kB\nMemFree: 100 kB\nMemAvailable:    6000 kB\n");
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void put(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + file).parent_path());
    std::ofstream(root_ + file) << text;
  }
  void join(const std::string& groups, const std::string& mounts) const {
    put("/proc/self/cgroup", groups);
    put("/proc/self/mountinfo", mounts);
  }
  Limits limits() const { return Limits(root_); }

 private:
  std::string root_ = testing::TempDir() + "assay_limits_XXXXXX";
};

TEST_F(CpuLimits, WithoutControlGroupsTheMachineIsTheLimit) {
  EXPECT_EQ(limits().cpu_quota(), std::nullopt);
  EXPECT_EQ(limits().memory_bytes(), 8000 * 1024);
  EXPECT_EQ(limits().free_bytes(), 6000 * 1024);
}

TEST_F(CpuLimits, TheTightestQuotaAboveAV2GroupCounts) {
  join("0::/jobs/7/step\n", v2_mounts);
  put("/sys/fs/cgroup/jobs/cpu.max", "800000 100000\n");
  put("/sys/fs/cgroup/jobs/7/cpu.max", "125000 50000\n");
  put("/sys/fs/cgroup/jobs/7/step/cpu.max", "max 100000\n");
  put("/sys/fs/cgroup/jobs/8/cpu.max", "100000 100000\n");
  EXPECT_EQ(limits().cpu_quota(), 2.5);
}

TEST_F(CpuLimits, AContainersOwnGroupIsTheTopOfItsMount) {
  join("0::/\n", v2_mounts);
  put("/sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(limits().cpu_quota(), 0.5);
}

TEST_F(CpuLimits, AV1QuotaIsFoundBelowTheMountedPartOfTheTree) {
  join("5:cpuset:/other\n4:cpu,cpuacct:/docker/ab/inner\n0::/\n",
       "29 22 0:25 / /cg/unified rw - cgroup2 cgroup2 rw\n"
       "30 22 0:26 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
       "31 22 0:27 /docker/a /cg/stranger rw - cgroup cgroup rw,cpu,cpuacct\n"
       "32 22 0:27 /docker/ab /cg/cpu rw master:9 - cgroup cgroup rw,cpu,cpuacct\n");
  put("/cg/unified/cpu.max", "100000 100000\n");
  put("/cg/cpu/cpu.cfs_quota_us", "-1\n");
  put("/cg/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(limits().cpu_quota(), std::nullopt);
  put("/cg/cpu/inner/cpu.cfs_quota_us", "300000\n");
  put("/cg/cpu/inner/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(limits().cpu_quota(), 3);
}

TEST_F(CpuLimits, FreeMemoryIsWhatTheFullestV2GroupHasLeftWithItsFilePages) {
  join("0::/jobs/7\n", v2_mounts);
  put("/sys/fs/cgroup/jobs/memory.max", "5000\n");
  put("/sys/fs/cgroup/jobs/memory.current", "4900\n");
  put("/sys/fs/cgroup/jobs/memory.stat", "anon 4000\ninactive_file 500\nactive_file 200\n");
  put("/sys/fs/cgroup/jobs/7/memory.max", "3000\n");
  put("/sys/fs/cgroup/jobs/7/memory.current", "1000\n");
  EXPECT_EQ(limits().memory_bytes(), 3000);
  EXPECT_EQ(limits().free_bytes(), 800);
  EXPECT_EQ(limits().spare_bytes(), 800 - 3000 / 32);
}

TEST_F(CpuLimits, AV1GroupPastItsLimitHasNothingFree) {
  join("4:memory:/job\n", "30 22 0:26 / /cg/memory rw - cgroup cgroup rw,memory\n");
  put("/cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
  put("/cg/memory/job/memory.limit_in_bytes", "4096\n");
  put("/cg/memory/job/memory.usage_in_bytes", "5000\n");
  EXPECT_EQ(limits().memory_bytes(), 4096);
  EXPECT_EQ(limits().free_bytes(), 0);
  put("/cg/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\n");
  EXPECT_EQ(limits().free_bytes(), 96);
  EXPECT_EQ(limits().spare_bytes(), 0);
}

TEST_F(CpuLimits, FilesThatMakeNoSenseSetNoLimit) {
  join("junk\n0::/job", std::string("1 2\n\n") + v2_mounts);
  put("/sys/fs/cgroup/cpu.max", "100000 0\n");
  put("/sys/fs/cgroup/job/cpu.max", "soon");
  put("/sys/fs/cgroup/job/memory.max", "");
  EXPECT_EQ(limits().cpu_quota(), std::nullopt);
  EXPECT_EQ(limits().memory_bytes(), 8000 * 1024);
}

}  // namespace
}  // namespace assay::cpu
