// Replays the corpus: the fuzzer's seeds, and the faults that it found. A file named bad-* must be refused.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "readers.h"
#include "tyndall/error.h"

namespace tyndall::fuzz {
namespace {

class Corpus : public testing::TestWithParam<Reader> {};

TEST_P(Corpus, IsReadOrRefused) {
  int files = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(std::filesystem::path(TYNDALL_CORPUS) / GetParam().name)) {
    const std::string name = file.path().filename().string();
    std::ostringstream bytes;
    bytes << std::ifstream(file.path(), std::ios::binary).rdbuf();
    if (name.starts_with("bad-")) {
      EXPECT_THROW(GetParam().read(bytes.view()), Error) << name;
    } else {
      EXPECT_NO_THROW(GetParam().read(bytes.view())) << name;
    }
    ++files;
  }
  EXPECT_GT(files, 0);
}

INSTANTIATE_TEST_SUITE_P(, Corpus, testing::ValuesIn(readers().begin(), readers().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace tyndall::fuzz
