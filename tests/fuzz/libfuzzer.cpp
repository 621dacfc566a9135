// What libFuzzer calls. It passes over options that start with two dashes, so --reader=NAME is ours.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <stdexcept>

#include "io/shot/schema.h"
#include "readers.h"
#include "tyndall/error.h"

namespace {

const tyndall::fuzz::Reader* chosen = nullptr;

// Blind changes seldom spell one of some three hundred keys.
std::string random_override(unsigned seed) {
  constexpr auto kValues = std::to_array<const char*>(
      {"0", "1", "-1", "0.5", "1e-300", "1e300", "3000000000", "nan", "inf", "true", "\"\"", "a.chan", "[1, 2]",
       "[1, 2, 3]", "{}", "{ keys = [[1, 0], [9, 1]] }", "{ value = 1, drift = 1e308 }", "{ table = \"a.csv\" }"});
  std::minstd_rand random(seed);
  const auto& keys = tyndall::io::all_keys();
  const tyndall::io::Key& key = keys[random() % keys.size()];
  const auto choices = key.info.choices;
  return fmt::format("{}{}={}\n", tyndall::fuzz::kSetMark, key.name,
                     choices.empty() || random() % 4 == 0 ? kValues.at(random() % kValues.size())
                                                          : choices[random() % choices.size()]);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const auto& reader : tyndall::fuzz::readers()) {
      if (argument == fmt::format("--reader={}", reader.name)) chosen = &reader;
    }
  }
  if (chosen == nullptr) throw std::invalid_argument("give --reader=NAME, as one of the corpus's folders is named");
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  const std::string line = chosen->name == "shot" && seed % 3 == 0 ? random_override(seed) : "";
  if (line.empty() || size + line.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::copy_backward(data, data + size, data + size + line.size());
  std::ranges::copy(line, data);
  return size + line.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen->read({reinterpret_cast<const char*>(data), size});
  } catch (const tyndall::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
