#include "devices/vulkan/glsl/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <optional>
#include <sstream>

#include "spec/limits.h"
#include "support/error.h"
#include "support/ids.h"

namespace tilecheck::vulkan::glsl {
namespace {

using Kind = Descriptor::Kind;
using Words = std::vector<std::string>;

constexpr std::string_view kPragma = "#pragma tilecheck ";
constexpr std::string_view kRegisterLetters = "tub";
constexpr std::array<std::string_view, 5> kKinds = {"view", "counter", "scratch", "lengths",
                                                    "status"};

std::optional<std::uint32_t> number_after(std::string_view prefix, std::string_view word) {
  if (!word.starts_with(prefix)) return std::nullopt;
  std::uint32_t number = 0;
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data() + prefix.size(), last, number);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

std::optional<Descriptor> read_descriptor(Words words) {
  const auto kind = std::ranges::find(kKinds, words[0]);
  if (kind == kKinds.end()) return std::nullopt;
  Descriptor descriptor{.kind = static_cast<Kind>(kind - kKinds.begin())};
  if (descriptor.kind != Kind::View && descriptor.kind != Kind::Counter) {
    return words.size() == 1 ? std::optional(descriptor) : std::nullopt;
  }
  descriptor.in_heap = std::erase(words, "heap") != 0;
  if (words.size() == 2) words.emplace_back("space0");
  if (words.size() != 3) return std::nullopt;
  const std::size_t letter = kRegisterLetters.find(words[1][0]);
  const auto number = number_after(words[1].substr(0, 1), words[1]);
  const auto space = number_after("space", words[2]);
  if (letter == std::string_view::npos || !number || !space) return std::nullopt;
  descriptor.place = {static_cast<program::ResourceClass>(letter), *space, *number};
  return descriptor;
}

// The words after the pragma's own.
bool read_line(const Words& words, Signature& signature) {
  const auto number = words.size() < 2 ? std::nullopt : number_after("", words[1]);
  if (!number) return false;
  if (words[0] == "binding" && words.size() > 2 && *number == signature.descriptors.size()) {
    const auto descriptor = read_descriptor({words.begin() + 2, words.end()});
    if (descriptor) signature.descriptors.push_back(*descriptor);
    return descriptor.has_value();
  }
  if (words.size() != 2) return false;
  if (words[0] == "threads" && *number <= kMaxGroupSize) {
    signature.group_size = *number;
  } else if (words[0] == "wave_size" && std::ranges::count(kWaveSizes, *number) != 0) {
    signature.wave_size = *number;
  } else if (words[0] == "scratch_per_group") {
    signature.scratch_bytes_per_group = *number;
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool is_uniform(const Descriptor& descriptor) {
  return descriptor.kind == Kind::Lengths ||
         (descriptor.kind == Kind::View &&
          descriptor.place.resource_class == program::ResourceClass::Cbv);
}

Descriptor descriptor_of(const job::Binding& binding) {
  return {Kind::View, binding.place, binding.kind == job::BindingKind::Heap};
}

std::string describe(const Descriptor& descriptor) {
  const auto& [kind, place, in_heap] = descriptor;
  std::string text(kKinds[index_of(kind)]);
  if (kind != Kind::View && kind != Kind::Counter) return text;
  text += fmt::format(" {}{}{}", in_heap ? "heap " : "",
                      kRegisterLetters[index_of(place.resource_class)], place.number);
  return place.space == 0 ? text : fmt::format("{} space{}", text, place.space);
}

std::string write_signature(const Signature& signature) {
  std::string text = fmt::format("{0}threads {1}\n{0}wave_size {2}\n", kPragma,
                                 signature.group_size, signature.wave_size);
  if (signature.scratch_bytes_per_group != 0) {
    text += fmt::format("{}scratch_per_group {}\n", kPragma, signature.scratch_bytes_per_group);
  }
  for (std::size_t i = 0; i < signature.descriptors.size(); ++i) {
    text += fmt::format("{}binding {} {}\n", kPragma, i, describe(signature.descriptors[i]));
  }
  return text;
}

Signature read_signature(std::string_view glsl) {
  Signature signature;
  std::istringstream lines{std::string(glsl)};
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream code(line.substr(0, line.find("//")));
    const Words words(std::istream_iterator<std::string>(code), {});
    if (words.size() < 2 || words[0] != "#pragma" || words[1] != "tilecheck") continue;
    if (read_line({words.begin() + 2, words.end()}, signature)) continue;
    throw InputError(fmt::format(
        "line {}: `#pragma tilecheck` takes `threads N`, `wave_size N`, `scratch_per_group BYTES` "
        "or, with bindings in order from 0, a line like `binding {} view u0`",
        number, signature.descriptors.size()));
  }
  if (signature.group_size == 0) {
    throw InputError("the GLSL must give its group's size, as in `#pragma tilecheck threads 32`");
  }
  return signature;
}

job::Shader shader_of_text(std::string glsl) {
  const Signature signature = read_signature(glsl);
  job::Shader shader{.program = {.threads = {signature.group_size, 1, 1}}, .glsl = std::move(glsl)};
  if (const std::uint32_t size = signature.wave_size; size != 0) {
    shader.program.wave_size = {size, size};
  }
  return shader;
}

}  // namespace tilecheck::vulkan::glsl
