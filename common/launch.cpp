#include "common/launch.hpp"

#include <utility>

#include "common/code_report.hpp"

namespace assay {

Launch::Launch(const Job& job, Source source, Extent grid, Extent block,
               std::vector<Argument> arguments, uint64_t shared_bytes)
    : compiler_(job.ability<assay_compiler>(ASSAY_COMPILER)),
      device_(job.device()),
      block_(block),
      shared_bytes_(shared_bytes) {
  then(grid, std::move(arguments));

  source.flags.push_back(nullptr);
  const ValueView defines(source.defines);
  const assay_source view{.size = sizeof view,
                          .language = source.language,
                          .file = source.file.c_str(),
                          .text = source.text.c_str(),
                          .entry = source.entry.c_str(),
                          .defines = defines.get(),
                          .flags = source.flags.data()};
  parameters_ = call(compiler_.compile, device_, &view, &kernel_);
}

void Launch::then(Extent grid, std::vector<Argument> arguments) {
  Call& call = calls_.emplace_back(Call{std::move(arguments)});
  for (Argument& each : call.arguments) {
    if (each.argument_.buffer == nullptr && !each.is_local_) each.argument_.scalar = &each.scalar_;
    call.list.push_back(&each.argument_);
  }
  call.list.push_back(nullptr);
  call.launch = {.size = sizeof call.launch,
                 .grid = {grid.x, grid.y, grid.z},
                 .block = {block_.x, block_.y, block_.z},
                 .shared_bytes = shared_bytes_,
                 .arguments = call.list.data()};
  report_code("grid", Value::Map{{"blocks", grid.x * grid.y * grid.z},
                                 {"threads", block_.x * block_.y * block_.z}});
}

}  // namespace assay
