#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tilecheck {

// A shared library. It is never unloaded, as a driver's threads may outlive the device.
class Library {
 public:
  // "d3d12" is d3d12.dll on Windows, and libd3d12.so elsewhere.
  static std::string file_name(std::string_view stem);
  // By its full path, or by a file name for the system to find. Throws Unavailable, with a text
  // that starts with `need`.
  static Library load(const std::filesystem::path& file, std::string_view need);
  static std::optional<Library> already_loaded(const std::string& file_name);

  // The file that was loaded.
  std::string path() const;

  // Throws Unavailable if the library does not export the name.
  template <typename Pointer>
  Pointer get(const char* name) const {
    return reinterpret_cast<Pointer>(address_of(name));
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace tilecheck
