// What the host keeps outside its own memory: tensors, the journal, the disk cache and messages.
#include <atomic>
#include <cstdlib>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "common/hash.hpp"
#include "host/registry/disk_cache.hpp"
#include "host/results/journal.hpp"
#include "host/system/files.hpp"
#include "host/verify/guarded_tensor.hpp"
#include "host/worker/protocol.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"
#include "tests/support/rig.hpp"

namespace assay::host {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Each element is its own index.
void number(uint64_t first, std::span<std::byte> bytes) {
  auto* elements = reinterpret_cast<uint32_t*>(bytes.data());
  for (uint64_t at = 0; at < bytes.size() / 4; ++at)
    elements[at] = static_cast<uint32_t>(first + at);
}

class PaddedTensor : public testing::Test {
 protected:
  PaddedTensor() { guarded.write(number); }

  // It spans several chunks, whose ends fall inside rows and inside padding.
  OpenDevice device{test::backend_named("cpu"), 0, test::devices_of("cpu").at(0)};
  GuardedTensor guarded{device, make_tensor("d", ASSAY_ROLE_OUT, ASSAY_U32, {3, 211, 401}, 777), 0};

  uint64_t offset_of(uint64_t position) const {
    return guarded.tensor().offset_bytes + 4 * position;
  }
};

TEST_F(PaddedTensor, LiesAtItsStridesAndIsReadAsIfItHadNoPadding) {
  uint32_t stored = 0;
  device.read(guarded.tensor().buffer, offset_of((2 * 211 + 5) * 777 + 7),
              std::as_writable_bytes(std::span(&stored, 1)));
  EXPECT_EQ(stored, (2 * 211 + 5) * 401 + 7);

  std::vector<uint32_t> found(1000);
  guarded.read(399, std::as_writable_bytes(std::span(found)));
  for (uint32_t at = 0; at < found.size(); ++at) ASSERT_EQ(found[at], 399 + at);

  std::atomic<uint64_t> right = 0;
  guarded.inspect([&](uint64_t first, std::span<std::byte> bytes) {
    const auto* elements = reinterpret_cast<const uint32_t*>(bytes.data());
    for (uint64_t at = 0; at < bytes.size() / 4; ++at) right += elements[at] == first + at ? 1 : 0;
  });
  EXPECT_EQ(right, 3 * 211 * 401);
}

TEST_F(PaddedTensor, ShowsOneByteThatIsWrittenIntoItsPadding) {
  const std::array stray{std::byte{1}};
  device.write(guarded.tensor().buffer, offset_of((211 + 9) * 777 + 776) + 3, stray);
  EXPECT_THAT(
      [&] { guarded.inspect([](auto...) {}); },
      ThrowsMessage<Wrong>(
          "it wrote into the padding after d[1, 9, 400]; 1 byte outside the tensor changed"));
}

TEST(Journal, GivesBackEachCasesRoundsInThePlansOrderAndLeavesOutACutLine) {
  const test::Scratch scratch;
  Journal journal(scratch.path("journal.jsonl"));
  journal.begin({.suite = "two\nlines", .started = utc_now(), .machine = {"here"}});
  Case about;
  about.problem = "p";
  Round round;
  for (const uint64_t index : {1U, 0U, 1U}) {
    about.index = index;
    round.samples_ns.assign(20'000, 0.1 + static_cast<double>(index));
    journal.add(about, round);
  }
  const std::string whole = read_file(scratch.path("journal.jsonl"));
  scratch.write("journal.jsonl", whole + R"({"record":"en)");

  const RecordedRun recorded = journal.read();
  EXPECT_EQ(recorded.run.value().suite, "two\nlines");
  EXPECT_FALSE(recorded.complete);
  ASSERT_EQ(recorded.cases.size(), 2);
  EXPECT_EQ(recorded.cases[0].rounds.size(), 1);
  EXPECT_EQ(recorded.cases[1].rounds.at(1).samples_ns, round.samples_ns);

  scratch.write("journal.jsonl", whole + "garbage\n");
  EXPECT_THAT([&] { journal.read(); }, ThrowsMessage<Failed>(HasSubstr("line 5")));
}

TEST(Hashes, AreThoseOfTheirPublishedDefinitions) {
  const test::Scratch scratch;
  EXPECT_EQ(hash_of_file(scratch.write("empty", "")), "xxh64:ef46db3751d8e999");
  const std::string text(200'003, 'a');
  EXPECT_EQ(hash_of_file(scratch.write("long", text)), "xxh64:" + hash_text(text));
  EXPECT_EQ(hash_of_file(scratch.path("absent")), "");
  EXPECT_EQ(hash_of_file(scratch.path()), "");
  EXPECT_EQ(fnv1a_text("foobar"), "85944171f73967e8");
}

TEST(DiskCache, IsPrivateAndMissesForAnotherKeyOrADamagedFile) {
  const test::Scratch scratch;
  setenv("XDG_CACHE_HOME", scratch.path().c_str(), 1);
  const std::string code("co\0de", 5);
  store_cached("shelf", "key", code);
  EXPECT_EQ(load_cached("shelf", "key"), code);
  EXPECT_EQ(load_cached("shelf", "other"), std::nullopt);

  const std::string file = files_in(scratch.path("assay/shelf"), "").at(0);
  struct stat about {};
  stat(folder_of(file).c_str(), &about);
  EXPECT_EQ(about.st_mode & 0777U, 0700);
  const std::string stored = read_file(file);
  for (const std::string& damaged :
       {stored.substr(0, stored.size() - 1), stored + "x", std::string()}) {
    scratch.write("assay/shelf/" + stem_of(file), damaged);
    EXPECT_EQ(load_cached("shelf", "key"), std::nullopt);
  }
}

TEST(Messages, ArriveWholeWithEveryByteHoweverTheyAreCut) {
  const Value message = Value::Map{
      {"path", "caf\xe9"}, {"large", UINT64_MAX}, {"list", Value::List{-1, 0.1, true, {}}}};
  std::string received;
  std::vector<Value> taken;
  const std::string framed = frame<WorkerMessage>(Answered{message});
  for (const char byte : framed + framed) {
    received += byte;
    if (auto next = take_message<WorkerMessage>(received))
      taken.push_back(std::get<Answered>(*next).answer);
  }
  EXPECT_THAT(taken, testing::ElementsAre(message, message));
  received = "not a message";
  EXPECT_THROW(take_message<WorkerMessage>(received), Failed);
}

}  // namespace
}  // namespace assay::host
