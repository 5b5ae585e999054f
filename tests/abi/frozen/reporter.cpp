// A reporter that writes a line for each result: its id, status, verdict, median time in
// nanoseconds and message, with tabs between them. reporter.h lists the events.
#include <assay/reporter.hpp>
#include <assay/text.hpp>

namespace {

// Any key may be absent, and then reads as null. Text comes from users and other plugins: a tab or
// a line break in it must not end the cell.
std::string cell(const assay::Value& value) {
  if (value.is_number()) return assay::number_text(value.real());
  return value.is_text() ? assay::printable(value.text()) : "";
}

class Lines : public assay::Report {
 public:
  Lines(assay::Output output, const assay::Value& /*options*/) : output_(output) {}

  // Later versions of assay add events: pass over all that you do not know.
  void event(std::string_view name, const assay::Value& data) override {
    if (name == "run") {
      output_.write("id\tstatus\tverdict\tmedian_ns\tmessage\n");
    } else if (name == "result") {
      output_.write(cell(data["id"]) + "\t" + cell(data["status"]) + "\t" +
                    cell(data["validation"]["verdict"]) + "\t" + cell(data["time_ns"]["median"]) +
                    "\t" + cell(data["message"]) + "\n");
    }
  }

 private:
  assay::Output output_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<Lines>(
      plugin, {.name = "frozen", .help = "a line of tab-separated values for each result"});
}
