#include "support/library.h"

#include <fmt/core.h>

#ifdef _WIN32
#include <windows.h>

#include <system_error>
#else
#include <dlfcn.h>
#include <link.h>
#endif

#include "support/error.h"

namespace tilecheck {

#ifdef _WIN32

std::string Library::file_name(std::string_view stem) {
  return fmt::format("{}.dll", stem);
}

Library Library::load(const std::filesystem::path& file, std::string_view need) {
  // The working folder is not searched.
  const DWORD search =
      file.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  if (HMODULE handle = LoadLibraryExW(file.c_str(), nullptr, search)) return Library(handle);
  const auto error = static_cast<int>(GetLastError());
  throw Unavailable(fmt::format("{}; cannot load {}: {}", need, file.string(),
                                std::system_category().message(error)));
}

std::optional<Library> Library::already_loaded(const std::string& file_name) {
  if (HMODULE handle = GetModuleHandleA(file_name.c_str())) return Library(handle);
  return std::nullopt;
}

std::string Library::path() const {
  constexpr DWORD kLongestPath = 32768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(static_cast<HMODULE>(handle_), path.data(), kLongestPath));
  return std::filesystem::path(path).string();
}

static void* find_export(void* handle, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name));
}

#else

std::string Library::file_name(std::string_view stem) {
  return fmt::format("lib{}.so", stem);
}

Library Library::load(const std::filesystem::path& file, std::string_view need) {
  if (void* handle = dlopen(file.c_str(), RTLD_NOW)) return Library(handle);
  throw Unavailable(fmt::format("{}; cannot load {}", need, dlerror()));
}

std::optional<Library> Library::already_loaded(const std::string& file_name) {
  if (void* handle = dlopen(file_name.c_str(), RTLD_NOW | RTLD_NOLOAD)) return Library(handle);
  return std::nullopt;
}

std::string Library::path() const {
  const link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

static void* find_export(void* handle, const char* name) {
  return dlsym(handle, name);
}

#endif

void* Library::address_of(const char* name) const {
  if (void* address = find_export(handle_, name)) return address;
  throw Unavailable(fmt::format("{} does not export {}", path(), name));
}

}  // namespace tilecheck
