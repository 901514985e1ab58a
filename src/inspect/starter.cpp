#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "inspect/uses.h"
#include "inspect/write.h"
#include "oracle/encoding.h"
#include "pipeline/write.h"
#include "support/ids.h"

namespace tilecheck::inspect {
namespace {

using dxil::Declaration;
using pipeline::Format;
using program::ResourceClass;
using program::ResourceKind;

// A shader does not say how large its buffers are, so these are guesses for the user to correct.
constexpr std::uint32_t kRawBytes = 65536;
constexpr std::uint32_t kElements = 1024;
constexpr std::uint32_t kLongestArray = 64;

// Whether the name is one that a person would type.
bool is_plain(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '"' && letter != '\\';
  });
}

// A root signature may give a constant buffer fewer words than it declares.
std::uint64_t constant_bytes(const dxil::Module& module, const Declaration& buffer) {
  if (const auto& signature = module.program.root_signature; signature && buffer.range) {
    const program::Register place = module.program.resources[index_of(*buffer.range)].first;
    for (const program::RootParameter& parameter : *signature) {
      if (parameter.kind == program::RootParameter::Kind::Constants && parameter.place == place) {
        return 4 * std::uint64_t{parameter.words};
      }
    }
  }
  return round_up<std::uint64_t>(std::max(buffer.size, 1U), 16);
}

pipeline::Buffer zeros_for(const dxil::Module& module, const Declaration& declared) {
  switch (*declared.kind) {
    case ResourceKind::Constant:
      return {.format = Format::Hex32, .size = constant_bytes(module, declared)};
    case ResourceKind::Structured:
      return {.format = declared.size % 4 == 0 ? Format::Hex32 : Format::Hex16,
              .stride = declared.size,
              .size = std::uint64_t{declared.size} * kElements};
    case ResourceKind::Typed: {
      const ComponentType element = declared.element.value_or(ComponentType::F32);
      const std::uint32_t channels = declared.channels.value_or(1);
      return {.format = pipeline::number_format(element),
              .channels = channels,
              .size = std::uint64_t{size_of(element)} * channels * kElements};
    }
    default: return {.format = Format::Hex32, .size = kRawBytes};
  }
}

// A size or a stride of 128 gives whole, aligned tiles, and matrices that fit the guessed buffers.
Bytes constants_for(const Use& use, std::uint64_t size) {
  Bytes bytes(size);
  for (const auto& [offset, type] : use.constants) {
    const oracle::Bits bits = oracle::encode(type, oracle::Number(is_float(type) ? 1 : 128));
    if (offset + size_of(type) <= size) std::memcpy(&bytes[offset], &bits, size_of(type));
  }
  return bytes;
}

// Zeros take few branches, and hide most mistakes. Integers stay small, as they may be indices.
void vary(pipeline::Buffer& buffer, const Declaration& declared, const Use& use,
          std::uint64_t seed) {
  buffer.converted_to = use.layout;
  if (!use.type || use.picks_from_few) return;
  if (declared.kind == ResourceKind::Constant) {
    if (buffer.array_size == 1) buffer.source = std::vector<Bytes>{constants_for(use, buffer.size)};
    return;
  }
  if (declared.kind != ResourceKind::Typed && buffer.stride % size_of(*use.type) == 0) {
    buffer.format = pipeline::number_format(*use.type);
  }
  const ComponentType type = component_of(buffer.format);
  buffer.source =
      pipeline::RandomFill{.seed = seed,
                           .min = oracle::encode(type, oracle::Number(is_float(type) ? -1 : 0)),
                           .max = oracle::encode(type, oracle::Number(is_float(type) ? 1 : 15))};
}

pipeline::ResourceType type_of(const Declaration& declared) {
  if (declared.kind == ResourceKind::Constant) return {ResourceClass::Cbv, *declared.kind};
  return {declared.register_class == 'u' ? ResourceClass::Uav : ResourceClass::Srv, *declared.kind};
}

class Starter {
 public:
  explicit Starter(const dxil::Module& module) : module_(module), uses_(uses_of(module.program)) {
    for (const Declaration& declared : module.declarations) {
      add(declared, fmt::format("{}{}", declared.register_class, declared.number),
          std::min(declared.count.value_or(kLongestArray), kLongestArray),
          {.place = pipeline::AtRegister{declared.space, declared.number}});
    }
    for (const Declaration& use : module.heap) {
      if (use.count && heap_.insert(use.number).second) add_to_heap(use, use.number, 1);
    }
    for (const Declaration& use : module.heap) {
      if (!use.count) add_to_free_slots(use);
    }
  }

  std::string text() && {
    const auto arguments = std::make_shared<pipeline::Arguments>();
    arguments->sets.push_back(std::move(resources_));
    pipeline_.steps.emplace_back(pipeline::Dispatch{
        .entry_point = is_plain(module_.entry_point) ? module_.entry_point : "main",
        .arguments = arguments});
    comments_.head =
        "A starter for `tilecheck exec`. The data, the constants and most sizes are guesses:\n"
        "give each buffer its Format, and its Data, DataFile or FillSize (in bytes).";
    comments_.tail =
        "Without Results, the buffers that were written are printed. To check one, add a buffer\n"
        "with its expected values, and:\n"
        "Results:\n"
        "  - { Result: Check, Rule: BufferExact, Actual: Out, Expected: Want }";
    return write_pipeline(pipeline_, comments_).text;
  }

 private:
  void comment_on_next_buffer(const char* sentence) {
    comments_.of_buffers[static_cast<pipeline::BufferIndex>(pipeline_.buffers.size())] += sentence;
  }

  void add_to_heap(const Declaration& use, std::uint32_t index, std::uint32_t count) {
    add(use, fmt::format("Heap{}", index), count, {.place = pipeline::InHeap{index}});
  }

  void add_to_free_slots(const Declaration& use) {
    comment_on_next_buffer("The shader computes this index: bind each one that it can reach.\n");
    for (std::uint32_t index = 0, left = kLongestArray; left > 0; ++index) {
      std::uint32_t count = 0;
      while (count < left && heap_.insert(index + count).second) ++count;
      if (count > 0) add_to_heap(use, index, count);
      index += count;
      left -= count;
    }
  }

  void add(const Declaration& declared, const std::string& fallback_name, std::uint32_t count,
           pipeline::Resource resource) {
    pipeline::Buffer buffer = zeros_for(module_, declared);
    buffer.array_size = std::max(count, 1U);
    if (declared.range) {
      vary(buffer, declared, uses_[index_of(*declared.range)], pipeline_.buffers.size() + 1);
    }
    const std::string stem = is_plain(declared.name) ? declared.name : fallback_name;
    buffer.name = stem;
    for (std::size_t n = names_.size(); !names_.insert(buffer.name).second; ++n) {
      buffer.name = fmt::format("{}_{}", stem, n);
    }
    if (declared.kind == ResourceKind::Typed && !declared.channels) {
      comment_on_next_buffer("The shader does not give its channels.\n");
    }
    resource.buffer = append<pipeline::BufferIndex>(pipeline_.buffers, std::move(buffer));
    resource.type = type_of(declared);
    resource.has_counter = declared.has_counter;
    resources_.push_back(std::move(resource));
  }

  const dxil::Module& module_;
  std::vector<Use> uses_;
  std::set<std::uint32_t> heap_;
  std::set<std::string> names_;
  pipeline::Pipeline pipeline_;
  pipeline::Comments comments_;
  std::vector<pipeline::Resource> resources_;
};

}  // namespace

std::string starter_pipeline(const dxil::Module& module) {
  return Starter(module).text();
}

}  // namespace tilecheck::inspect
