#include "kernel_report.hpp"

#include <memory>
#include <span>
#include <vector>

#include <assay/backend.hpp>
#include <assay/code_report.h>

#include "common/code_report.hpp"
#include "occupancy/occupancy.hpp"

namespace assay::gpu {
namespace {

const char* offline_prefix = "";  // Set as the plugin is entered.

std::vector<UnitLimits> offline_targets() {
  std::vector<UnitLimits> targets;
  for (const UnitLimits& each : known_targets()) {
    if (each.target.starts_with(offline_prefix)) targets.push_back(each);
  }
  return targets;
}

struct OfflineKernel final : Kernel, KernelReport {
  using KernelReport::KernelReport;
};

class OfflineGpu final : public Device, public HasCompiler {
 public:
  static Value::List list() {
    Value::List devices;
    for (const UnitLimits& unit : offline_targets()) {
      devices.emplace_back(Value::Map{{"name", unit.target},
                                      {"kind", "gpu"},
                                      {"architecture", unit.target},
                                      {"compute_units", unit.typical_units},
                                      {"wave_size", unit.wave_size},
                                      {"simds_per_unit", simds_in_unit},
                                      {"max_block_threads", 1024},
                                      {"shared_bytes", unit.block_shared_kib << 10U}});
    }
    return devices;
  }

  OfflineGpu(uint32_t index, const Value& /*options*/)
      : target_(offline_targets().at(index).target) {}

  std::unique_ptr<Buffer> allocate(uint64_t /*bytes*/, uint32_t /*place*/,
                                   uint32_t /*peer*/) override {
    return std::make_unique<Buffer>();
  }
  void write(Buffer& /*buffer*/, uint64_t /*offset_bytes*/,
             std::span<const std::byte> /*from*/) override {}
  void read(Buffer& /*buffer*/, uint64_t /*offset_bytes*/, std::span<std::byte> /*to*/) override {
    throw Unsupported("it reads from the device");
  }

  std::unique_ptr<Kernel> compile(const assay_source& source) override {
    return std::make_unique<OfflineKernel>(offline_compiler(), source, target_);
  }
  void launch(Kernel& kernel, const assay_launch& launch) override {
    static_cast<OfflineKernel&>(kernel).add(launch);
  }

 private:
  std::string target_;
};

}  // namespace

KernelReport::KernelReport(const Compiler& compiler, const assay_source& source,
                           const std::string& target)
    : resources_(inspect_code(compiler.build_for_report(source, target), source.entry)) {
  if (resources_) {
    resources_->name = source.entry;
  } else {
    report_note(std::string("The compiler did not state the registers of ") + source.entry + ".");
  }
}

void KernelReport::add(const assay_launch& shape) const {
  if (resources_)
    report_kernel(*resources_, shape.block[0] * shape.block[1] * shape.block[2],
                  shape.shared_bytes);
}

void add_offline_backend(Plugin& plugin, const char* name, const char* prefix) {
  offline_prefix = prefix;
  static const detail::BackendTables<OfflineGpu> tables(
      {.name = name, .help = "Compiles with no device", .languages = {name}});
  plugin.add(ASSAY_OFFLINE_BACKEND, tables.get());
}

}  // namespace assay::gpu
