// Registers a googletest test, OP.TYPE, for each group of cases of one port.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <string>

#include "conformance/tests/gtest/groups.h"

namespace {

class GroupTest : public testing::Test {
 public:
  explicit GroupTest(const karat_group *group) : group_(group) {}

  void TestBody() override {
    const karat_group_result result = karat_group_run(group_);
    RecordProperty("cases", std::to_string(result.ran));
    RecordProperty("unsupported", std::to_string(result.unsupported));
    if (result.failed > 0)
      FAIL() << result.failed << " of " << result.ran << " cases failed:\n" << result.explanation;
    if (result.ran == 0)
      GTEST_SKIP() << "the port has no kernel for these " << result.unsupported << " cases";
  }

 private:
  const karat_group *group_;
};

bool ParseOptions(int argc, char **argv, karat_group_options *options) {
  for (int i = 3; i < argc; i++) {
    const std::string word = argv[i];
    if (word == "--no-guard-pages") {
      options->no_guard_pages = true;
    } else if (word == "--level=bounded" || word == "--level=exact") {
      options->bounded = word == "--level=bounded";
    } else if (word == "--sample") {
      options->sample = true;
    } else if (word == "--large=sample" || word == "--large=only") {
      options->few_large = word == "--large=sample";
      options->only_large = word == "--large=only";
    } else if (word == "--unlisted") {
      options->unlisted = true;
    } else {
      return false;
    }
  }
  return argc >= 3;
}

}  // namespace

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  karat_group_options options = {};
  if (!ParseOptions(argc, argv, &options)) {
    std::cerr << "usage: " << argv[0]
              << " PORT FAMILY[,FAMILY...] [--level=exact|bounded] [--no-guard-pages] [--sample]"
                 " [--large=sample|only] [--unlisted]\n";
    return 2;
  }
  const karat_group *group = karat_groups_open(argv[1], argv[2], options);
  if (group == nullptr) return 2;
  for (; group->op != nullptr; group++) {
    testing::RegisterTest(group->op, group->type, nullptr, nullptr, __FILE__, __LINE__,
                          [group] { return new GroupTest(group); });
  }
  const int status = RUN_ALL_TESTS();
  karat_groups_close();

  // One shard of several may well get only skipped groups.
  const bool may_be_idle =
      GTEST_FLAG_GET(list_tests) || std::getenv("GTEST_TOTAL_SHARDS") != nullptr;
  if (status != 0 || may_be_idle || testing::UnitTest::GetInstance()->successful_test_count() > 0)
    return status;
  std::cerr << "karat: no case ran\n";
  return 2;
}
