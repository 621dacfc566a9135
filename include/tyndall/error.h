#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace tyndall {

// A failure that the user can mend. The message names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A value that cannot be rendered. `key` is its path in a shot file, such as "light[1].cookie.strength".
class InvalidParameter : public Error {
 public:
  InvalidParameter(std::string key, const std::string& problem) : Error(key + ": " + problem), key_(std::move(key)) {}
  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

}  // namespace tyndall
