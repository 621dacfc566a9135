// Copies a plug-in and its libraries, with new names for the libraries and for every symbol that they define.
// The loader binds each symbol to the first in the process that has its name, whichever file that is in. So a private
// file name is not enough: the host's own TBB or OpenEXR would still be called.
#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "tyndall_";
constexpr std::string_view kLibraries = "Libraries";  // beside the plug-in's own folder

struct Renaming {
  std::map<std::string, std::string> files;
  std::unordered_set<std::string> symbols;
};

// As the System V ABI defines it.
Elf64_Word hash_of(std::string_view name) {
  Elf64_Word hash = 0;
  for (const unsigned char letter : name) {
    hash = (hash << 4U) + letter;
    hash = (hash ^ ((hash >> 24U) & 0xF0U)) & 0x0FFFFFFFU;
  }
  return hash;
}

// A shared object, of 64 bits in this machine's byte order.
class Library {
 public:
  explicit Library(const fs::path& path) : path_(path), bytes_(fs::file_size(path), '\0') {
    std::ifstream(path, std::ios::binary).read(bytes_.data(), std::ssize(bytes_));
    if (!bytes_.starts_with(ELFMAG) || bytes_[EI_CLASS] != ELFCLASS64)
      throw std::runtime_error(path.string() + " is not a 64-bit ELF file");
    strings_ = bytes_.substr(string_section().sh_offset, string_section().sh_size);
  }

  // Those that it defines, and those that it would take from whoever has them, as TBB does an allocator.
  void list_private(std::unordered_set<std::string>& names) {
    for (const Elf64_Sym& symbol : contents<Elf64_Sym>(SHT_DYNSYM)) {
      const char* const name = &strings_[symbol.st_name];
      const bool optional = ELF64_ST_BIND(symbol.st_info) == STB_WEAK && dlsym(RTLD_DEFAULT, name) == nullptr;
      if (*name != '\0' && (symbol.st_shndx != SHN_UNDEF || optional)) names.emplace(name);
    }
  }

  // `search_path` is where it finds the libraries that are carried.
  void seal(const Renaming& renaming, const std::string& search_path, const fs::path& target) {
    for (Elf64_Sym& symbol : contents<Elf64_Sym>(SHT_DYNSYM)) {
      const std::string name = &strings_[symbol.st_name];
      if (renaming.symbols.contains(name)) symbol.st_name = add_string(std::string(kPrefix) + name);
    }
    rename_files(renaming, search_path);
    append_tables();
    // TBB would look for its allocator and its thread binder by these names, and find the host's.
    for (const std::string_view name : {"libtbbmalloc.so", "libtbbbind"}) {
      if (!path_.filename().string().starts_with("libtbb")) break;
      for (std::size_t at = bytes_.find(name); at != std::string::npos; at = bytes_.find(name, at))
        bytes_.replace(at, 6, "absent");
    }
    fs::create_directories(target.parent_path());
    if (!(std::ofstream(target, std::ios::binary) << bytes_ << std::flush))
      throw std::runtime_error("cannot write " + target.string());
  }

 private:
  template <class T>
  T* at(std::size_t offset) {
    return reinterpret_cast<T*>(&bytes_.at(offset));
  }
  Elf64_Ehdr& header() { return *at<Elf64_Ehdr>(0); }
  std::span<Elf64_Shdr> sections() { return {at<Elf64_Shdr>(header().e_shoff), header().e_shnum}; }

  Elf64_Shdr* find_section(Elf64_Word type) {
    const auto found = std::ranges::find(sections(), type, &Elf64_Shdr::sh_type);
    return found == sections().end() ? nullptr : &*found;
  }
  Elf64_Shdr& section(Elf64_Word type) {
    if (find_section(type) == nullptr) throw std::runtime_error(path_.string() + " lacks a table of a shared library");
    return *find_section(type);
  }
  Elf64_Shdr& string_section() { return sections()[section(SHT_DYNSYM).sh_link]; }

  template <class T>
  std::span<T> contents(Elf64_Word type) {
    return {at<T>(section(type).sh_offset), section(type).sh_size / sizeof(T)};
  }

  Elf64_Word add_string(const std::string& text) {
    const auto offset = static_cast<Elf64_Word>(strings_.size());
    strings_.append(text.c_str(), text.size() + 1);
    return offset;
  }

  void rename_files(const Renaming& renaming, const std::string& search_path) {
    const auto rename = [&](auto& offset) {
      const auto found = renaming.files.find(&strings_[offset]);
      if (found != renaming.files.end()) offset = add_string(found->second);
    };
    for (Elf64_Dyn& entry : contents<Elf64_Dyn>(SHT_DYNAMIC)) {
      if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME) rename(entry.d_un.d_val);
      // Unlike a RUNPATH, an RPATH also serves the libraries of libraries, most of which have none.
      if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH) entry = {DT_RPATH, {add_string(search_path)}};
    }
    const Elf64_Shdr* needs = find_section(SHT_GNU_verneed);
    for (std::size_t i = 0, offset = 0; needs != nullptr && i < needs->sh_info; ++i) {
      Elf64_Verneed& need = *at<Elf64_Verneed>(needs->sh_offset + offset);
      rename(need.vn_file);
      offset += need.vn_next;
    }
  }

  // GNU's kind would need the symbols in another order.
  std::vector<Elf64_Word> make_hash_table() {
    const std::span symbols = contents<Elf64_Sym>(SHT_DYNSYM);
    const auto count = static_cast<Elf64_Word>(symbols.size());
    const Elf64_Word buckets = 2 * count + 1;
    std::vector<Elf64_Word> table(2 + buckets + count);
    table[0] = buckets;
    table[1] = count;
    for (Elf64_Word i = 1; i < count; ++i) {
      Elf64_Word& first = table[2 + hash_of(&strings_[symbols[i].st_name]) % buckets];
      table[2 + buckets + i] = first;
      first = i;
    }
    return table;
  }

  // The longer names, their hash table and the list of segments go in a new segment, after all the others.
  void append_tables() {
    const std::vector<Elf64_Word> table = make_hash_table();
    const Elf64_Phdr* const old = at<Elf64_Phdr>(header().e_phoff);
    std::vector<Elf64_Phdr> segments(old, old + header().e_phnum);
    Elf64_Addr end = 0;
    for (const Elf64_Phdr& segment : segments) end = std::max(end, segment.p_vaddr + segment.p_memsz);

    constexpr std::size_t kPage = 0x10000;  // the largest that Linux uses
    const std::size_t offset = (bytes_.size() / kPage + 1) * kPage;
    const Elf64_Addr address = (end / kPage + 1) * kPage;
    const std::size_t list_bytes = (segments.size() + 1) * sizeof(Elf64_Phdr);
    const std::size_t table_bytes = table.size() * sizeof(Elf64_Word);
    const std::size_t size = list_bytes + table_bytes + strings_.size();
    for (Elf64_Phdr& segment : segments) {
      if (segment.p_type == PT_PHDR) segment = {PT_PHDR, PF_R, offset, address, address, list_bytes, list_bytes, 8};
    }
    segments.push_back({PT_LOAD, PF_R, offset, address, address, size, size, kPage});
    header().e_phoff = offset;
    header().e_phnum = segments.size();

    const auto move = [&](Elf64_Shdr& moved, std::size_t start, std::size_t length) {
      moved.sh_offset = offset + start;
      moved.sh_addr = address + start;
      moved.sh_size = length;
    };
    move(string_section(), list_bytes + table_bytes, strings_.size());
    for (Elf64_Shdr& hashes : sections()) {
      if (hashes.sh_type != SHT_GNU_HASH && hashes.sh_type != SHT_HASH) continue;
      hashes.sh_type = SHT_HASH;
      hashes.sh_entsize = sizeof(Elf64_Word);
      move(hashes, list_bytes, table_bytes);
    }
    for (Elf64_Dyn& entry : contents<Elf64_Dyn>(SHT_DYNAMIC)) {
      if (entry.d_tag == DT_GNU_HASH || entry.d_tag == DT_HASH) entry = {DT_HASH, {address + list_bytes}};
      if (entry.d_tag == DT_STRTAB) entry.d_un.d_ptr = string_section().sh_addr;
      if (entry.d_tag == DT_STRSZ) entry.d_un.d_val = strings_.size();
    }
    bytes_.resize(offset);
    bytes_.append(reinterpret_cast<const char*>(segments.data()), list_bytes);
    bytes_.append(reinterpret_cast<const char*>(table.data()), table_bytes);
    bytes_.append(strings_);
  }

  fs::path path_;
  std::string bytes_;
  std::string strings_;  // the dynamic string table, with the new names after the old
};

void seal_all(const fs::path& plugin, const fs::path& target, const std::vector<fs::path>& paths) {
  // Before glibc 2.34, this part of the C runtime is a library apart.
  dlopen("libpthread.so.0", RTLD_LAZY | RTLD_GLOBAL);
  Renaming renaming;
  std::map<std::string, Library> libraries;
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    renaming.files[name] = "lib" + std::string(kPrefix) + name.substr(name.starts_with("lib") ? 3 : 0);
    libraries.emplace(renaming.files[name], path).first->second.list_private(renaming.symbols);
  }
  const fs::path folder = target.parent_path().parent_path() / kLibraries;
  for (auto& [name, library] : libraries) library.seal(renaming, "$ORIGIN", folder / name);
  Library(plugin).seal(renaming, "$ORIGIN/../" + std::string(kLibraries), target);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count < 3) throw std::runtime_error("usage: seal PLUGIN SEALED_PLUGIN LIBRARY...");
    seal_all(arguments[1], arguments[2], {arguments + 3, arguments + count});
    return 0;
  } catch (const std::exception& cause) {
    std::cerr << "seal: " << cause.what() << '\n';
    return 1;
  }
}
