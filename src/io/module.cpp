#include "io/module.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>

#include "tyndall/error.h"

namespace tyndall::io {
namespace {

// The program, library or plug-in that this code is linked into. The loader gives a program no name.
std::filesystem::path own_file() {
  static const char anchor = 0;
  Dl_info symbol;
  void* object = nullptr;
  dladdr1(&anchor, &symbol, &object, RTLD_DL_LINKMAP);
  const char* name = static_cast<const link_map*>(object)->l_name;
  return std::filesystem::canonical(*name == '\0' ? "/proc/self/exe" : name);
}

}  // namespace

const void* load_module(const std::string& name, const char* symbol) {
  const auto root = own_file().parent_path().parent_path();
  void* module = dlopen((root / fmt::format(TYNDALL_MODULE_PATH, name)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* found = module == nullptr ? nullptr : dlsym(module, symbol);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): dlerror's state is the thread's own.
  if (found == nullptr) throw Error(fmt::format("the {} module did not load ({}); reinstall Tyndall", name, dlerror()));
  return found;
}

}  // namespace tyndall::io
