#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "inspect/write.h"

namespace tilecheck::inspect {
namespace {

using dxil::Declaration;
using program::ResourceKind;

// A shader does not say how large its buffers are, so these are guesses for the user to correct.
constexpr std::uint32_t kRawBytes = 65536;
constexpr std::uint32_t kElements = 1024;
constexpr std::uint32_t kLongestArray = 64;

// Whether the text can stand between quotes in YAML as it is.
bool is_plain(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '"' && letter != '\\';
  });
}

std::string_view format_of(ComponentType type) {
  switch (type) {
    case ComponentType::I16: return "Int16";
    case ComponentType::U16: return "UInt16";
    case ComponentType::I32: return "Int32";
    case ComponentType::U32: return "UInt32";
    case ComponentType::I64: return "Int64";
    case ComponentType::U64: return "UInt64";
    case ComponentType::F16: return "Half";
    default: return "Float32";
  }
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

std::string contents(const dxil::Module& module, const Declaration& buffer) {
  switch (*buffer.kind) {
    case ResourceKind::Constant:
      return fmt::format("Format: Hex32, FillSize: {}", constant_bytes(module, buffer));
    case ResourceKind::Structured:
      return fmt::format("Format: {}, Stride: {}, FillSize: {}",
                         buffer.size % 4 == 0 ? "Hex32" : "Hex16", buffer.size,
                         std::uint64_t{buffer.size} * kElements);
    case ResourceKind::Typed: {
      const ComponentType element = buffer.element.value_or(ComponentType::F32);
      const std::uint32_t channels = buffer.channels.value_or(1);
      return fmt::format("Format: {}, Channels: {}, FillSize: {}", format_of(element), channels,
                         size_of(element) * channels * kElements);
    }
    default: return fmt::format("Format: Hex32, FillSize: {}", kRawBytes);
  }
}

class Starter {
 public:
  explicit Starter(const dxil::Module& module) : module_(module) {
    for (const Declaration& declared : module.declarations) {
      add(declared, fmt::format("{}{}", declared.register_class, declared.number),
          std::min(declared.count.value_or(kLongestArray), kLongestArray),
          fmt::format("DirectXBinding: {{ Register: {}, Space: {} }}", declared.number,
                      declared.space));
    }
    for (const Declaration& use : module.heap) {
      if (use.count && heap_.insert(use.number).second) add_to_heap(use, use.number, 1);
    }
    for (const Declaration& use : module.heap) {
      if (!use.count) add_to_free_slots(use);
    }
  }

  std::string text() const {
    return fmt::format(
        "# A starter for `tilecheck exec`. Every buffer holds zeros and most sizes are guesses:\n"
        "# give each its Format, and its Data, DataFile or FillSize (in bytes).\n"
        "Shaders:\n"
        "  - {{ Stage: Compute, Entry: \"{}\" }}\n"
        "DispatchParameters: {{ DispatchGroupCount: [1, 1, 1] }}\n"
        "Buffers:{}\n{}"
        "DescriptorSets:\n"
        "  - Resources:{}\n{}"
        "# Without Results, the buffers that were written are printed. To check one, add a buffer\n"
        "# with its expected values, and:\n"
        "# Results:\n"
        "#   - {{ Result: Check, Rule: BufferExact, Actual: Out, Expected: Want }}\n",
        is_plain(module_.entry_point) ? module_.entry_point : "main", names_.empty() ? " []" : "",
        buffers_, names_.empty() ? " []" : "", resources_);
  }

 private:
  void add_to_heap(const Declaration& use, std::uint32_t index, std::uint32_t count) {
    add(use, fmt::format("Heap{}", index), count, fmt::format("HeapIndex: {}", index));
  }

  void add_to_free_slots(const Declaration& use) {
    resources_ += "      # The shader computes this index: bind each one that it can reach.\n";
    for (std::uint32_t index = 0, left = kLongestArray; left > 0; ++index) {
      std::uint32_t count = 0;
      while (count < left && heap_.insert(index + count).second) ++count;
      if (count > 0) add_to_heap(use, index, count);
      index += count;
      left -= count;
    }
  }

  void add(const Declaration& buffer, const std::string& fallback_name, std::uint32_t count,
           std::string_view place) {
    const std::string stem = is_plain(buffer.name) ? buffer.name : fallback_name;
    std::string name = stem;
    for (std::size_t n = names_.size(); !names_.insert(name).second; ++n) {
      name = fmt::format("{}_{}", stem, n);
    }
    const bool lacks_channels = buffer.kind == ResourceKind::Typed && !buffer.channels;
    buffers_ += fmt::format("  - {{ Name: \"{}\", {}{} }}{}\n", name, contents(module_, buffer),
                            count > 1 ? fmt::format(", ArraySize: {}", count) : "",
                            lacks_channels ? "  # The shader does not give its channels." : "");
    resources_ += fmt::format("      - {{ Name: \"{}\", Kind: {}, {}{} }}\n", name, buffer.type,
                              place, buffer.has_counter ? ", HasCounter: true" : "");
  }

  const dxil::Module& module_;
  std::set<std::uint32_t> heap_;
  std::set<std::string> names_;
  std::string buffers_;
  std::string resources_;
};

}  // namespace

std::string starter_pipeline(const dxil::Module& module) {
  return Starter(module).text();
}

}  // namespace tilecheck::inspect
