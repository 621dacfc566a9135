#include "io/module.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "tyndall/error.h"

namespace tyndall::io {

const void* load_module(const std::string& name, const char* symbol) {
  const auto root = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  void* module = dlopen((root / fmt::format(TYNDALL_MODULE_PATH, name)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* found = module == nullptr ? nullptr : dlsym(module, symbol);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): dlerror's state is the thread's own.
  if (found == nullptr) throw Error(fmt::format("the {} module did not load ({}); reinstall Tyndall", name, dlerror()));
  return found;
}

}  // namespace tyndall::io
