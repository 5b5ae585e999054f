#include "host/worker/table_checks.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include <assay/abilities/compiler.h>
#include <assay/abilities/timers.h>

#include "host/abi/device.hpp"
#include "host/abi/schema.hpp"
#include "host/abi/sized.hpp"
#include "host/results/readings.hpp"
#include "host/verify/inputs.hpp"

namespace assay::host {
namespace {

void check_fields(const assay_field* const* fields, const std::string& owner) {
  for (const assay_field* field : listed(fields))
    sized<assay_field, Wrong>(field, offsetof(assay_field, help), "a field of " + owner);
}

template <class Table, class Check>
void check_role(const assay_plugin& plugin, const std::string& role, size_t least_bytes,
                const Check& check) {
  constexpr uint32_t most = 10'000;
  for (uint32_t index = 0; index < most; ++index) {
    const void* table = plugin.table(role.c_str(), index);
    if (table == nullptr) return;
    const std::string what = role + " " + std::to_string(index);
    check(sized<Table, Wrong>(table, least_bytes, what), what);
  }
}

void check_backend(const assay_backend& backend, const std::string& what) {
  check_fields(backend.facts, what);
  if (const auto timers = ability_of<assay_timers>(backend, ASSAY_TIMERS)) {
    sized<assay_timers, Wrong>(backend.ability(backend.data, ASSAY_TIMERS), sizeof(assay_timers),
                               "the timers of " + what);
    for (const assay_timer* timer : listed(timers->timers))
      sized<assay_timer, Wrong>(timer, offsetof(assay_timer, time) + 8, "a timer of " + what);
  }
}

std::vector<std::byte> made(const Inputs& inputs, size_t tensor, uint64_t width, uint64_t count,
                            uint64_t piece) {
  std::vector<std::byte> bytes(count * width);
  for (uint64_t end = count; end > 0;) {
    const uint64_t first = end - std::min(end, piece);
    inputs.make(tensor, first, std::span(bytes).subspan(first * width, (end - first) * width));
    end = first;
  }
  return bytes;
}

void check_reading(const std::string& name, const Value& value, const Words& declared) {
  if (name == "throttle" || name == "warnings") {
    if (value.type() == ASSAY_VALUE_LIST && std::ranges::all_of(value.list(), &Value::is_text))
      return;
    throw Wrong(name + " is not a list of texts");
  }
  if (is_reserved_reading(name)) throw Wrong("the name " + name + " is reserved");
  if (!contains(standard_readings(), name) && !contains(declared, name))
    throw Wrong("the reading " + in_quotes(name) + " is not in its schema");
  if (!value.is_null() && !(value.is_number() && std::isfinite(value.real())))
    throw Wrong("the reading " + name + " is not a finite number");
}

}  // namespace

void check_sizes(const std::string& file) {
  const auto plugin = sized<assay_plugin, Wrong>(
      enter_plugin(file), offsetof(assay_plugin, table) + 8, "its assay_plugin");
  if (plugin.table == nullptr || plugin.abi_major != ASSAY_ABI_MAJOR)
    return;  // The loader says so.
  check_role<assay_backend>(plugin, ASSAY_BACKEND, offsetof(assay_backend, sync), check_backend);
  check_role<assay_workload>(plugin, ASSAY_WORKLOAD, offsetof(assay_workload, shape),
                             [](const assay_workload& it, const std::string& what) {
                               check_fields(it.params, what);
                               check_fields(it.metrics, what);
                             });
  check_role<assay_solution>(
      plugin, ASSAY_SOLUTION, offsetof(assay_solution, create) + 8,
      [](const assay_solution& it, const std::string& what) { check_fields(it.metrics, what); });
  check_role<assay_reporter>(
      plugin, ASSAY_REPORTER, offsetof(assay_reporter, close) + 8,
      [](const assay_reporter& it, const std::string& what) { check_fields(it.options, what); });
  check_role<assay_sensors>(plugin, ASSAY_SENSORS, offsetof(assay_sensors, release) + 8,
                            [](const assay_sensors& it, const std::string& what) {
                              check_fields(it.readings, what);
                              check_fields(it.counters, what);
                            });
  check_role<assay_importer>(plugin, ASSAY_IMPORTER, offsetof(assay_importer, convert) + 8,
                             [](const assay_importer&, const std::string&) {});
  check_role<assay_definer>(plugin, ASSAY_DEFINER, offsetof(assay_definer, define) + 8,
                            [](const assay_definer&, const std::string&) {});
}

void check_roles(const std::string& file) {
  if (enter_plugin(file)->table("assay.unheard_of/1", 0) != nullptr)
    throw Wrong("it gives a table for a role that it cannot know");
}

void check_inputs(const assay_workload& workload, const Value& params) {
  const PosedProblem problem(workload, params);
  bool has_input = false;
  bool hears_seed = false;
  for (size_t index = 0; index < problem.tensors().size(); ++index) {
    const Tensor& tensor = problem.tensors()[index];
    if (!is_input(tensor)) continue;
    const uint64_t width = dtype_bytes(tensor.dtype);
    const uint64_t count = std::min<uint64_t>(element_count(tensor), 4096);
    for (uint64_t pattern = 0; pattern < std::max<uint64_t>(problem.table().patterns, 1);
         ++pattern) {
      const auto at_once = made({problem, pattern, 1}, index, width, count, count);
      if (at_once != made({problem, pattern, 1}, index, width, count, 7)) {
        throw Wrong(std::string(tensor.name) + " is another when it is made again, in pieces");
      }
      hears_seed = hears_seed || at_once != made({problem, pattern, 2}, index, width, count, count);
    }
    has_input = true;
  }
  if (has_input && !hears_seed) throw Wrong("its inputs are the same for another seed");
}

void check_refuses_foreign(const assay_sensors& sensors) {
  const Value facts = Value::Map{{"name", "a stranger"}, {"kind", "other"}};
  assay_watch* watch = nullptr;
  const assay_status status =
      sensors.watch(sensors.data, ValueView(facts).get(), &watch, Reply().sink());
  if (status != ASSAY_UNSUPPORTED)
    throw Wrong("watch returned " + std::to_string(status) +
                " for a device that has no UUID or PCI address, and is not a CPU");
}

void check_readings(const assay_sensors& sensors, const Value& facts) {
  assay_watch* handle = nullptr;
  call(sensors.watch, sensors.data, ValueView(facts).get(), &handle);
  const std::shared_ptr<assay_watch> watch(handle, sensors.release);
  const Words counters = names_of_each(copy_schema(sensors.counters));
  Words declared = names_of_each(copy_schema(sensors.readings));
  declared.insert(declared.end(), counters.begin(), counters.end());
  const Value ours = Value::List{};
  Value before;
  for (int turn = 0; turn < 3; ++turn) {
    if (turn > 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const Value values = call(sensors.read, handle, ValueView(ours).get());
    if (!values.is_null() && values.type() != ASSAY_VALUE_MAP) throw Wrong("read gives no map");
    for (const auto& [name, value] : values.map()) {
      check_reading(name, value, declared);
      if (!value.is_number() || (!is_counter(name) && !contains(counters, name))) continue;
      if (before.has(name) && value.real() < before[name].real())
        throw Wrong("the counter " + name + " has fallen");
      before.set(name, value);
    }
  }
}

void check_refuses_foreign(const assay_definer& definer) {
  const Value node = Value::Map{{"at", "suite:1:1"}, {"key_at", "suite:1:1"}, {"text", "1"}};
  const Value tree =
      Value::Map{{"at", "suite:1:1"}, {"members", Value::Map{{"no_such_key", node}}}};
  const Value scope = Value::Map{{"name", "stranger"}, {"folder", "/"}, {"workload", "stranger"}};
  const void* table = nullptr;
  const assay_status status = definer.define(definer.data, ValueView(tree).get(),
                                             ValueView(scope).get(), &table, Reply().sink());
  if (status != ASSAY_INVALID && status != ASSAY_UNSUPPORTED)
    throw Wrong("define returned " + std::to_string(status) +
                " for a definition whose only key is no_such_key");
}

}  // namespace assay::host
