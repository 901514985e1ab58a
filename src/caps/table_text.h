#pragma once

#include <array>
#include <string>

#include "caps/query.h"

// The words for the items of a table's lists, which its file and its rendering share.
namespace tilecheck::caps {

template <typename Item>
struct Vocabulary;

template <>
struct Vocabulary<ComponentType> {
  static constexpr auto kAll = kComponentTypes;
  static std::string word(ComponentType type) { return std::string(name(type)); }
};

template <>
struct Vocabulary<MatrixUse> {
  static constexpr std::array kAll = {MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator};
  static std::string word(MatrixUse use) { return std::string(name(use)); }
};

template <>
struct Vocabulary<MatrixScope> {
  static constexpr std::array kAll = {MatrixScope::Thread, MatrixScope::Wave,
                                      MatrixScope::ThreadGroup};
  static std::string word(MatrixScope scope) { return std::string(name(scope)); }
};

template <>
struct Vocabulary<Destination> {
  static constexpr std::array kAll = {Destination::Buffer, Destination::GroupShared};
  static std::string word(Destination destination) {
    return destination == Destination::Buffer ? "buffer" : "group_shared";
  }
};

// SUPPORTED is not among them, as an entry implies it.
template <>
struct Vocabulary<SupportFlag> {
  static constexpr std::array kAll = {SupportFlag::EmulatedInputs, SupportFlag::EmulatedOutputs,
                                      SupportFlag::Transpose};
  static std::string word(SupportFlag flag) {
    if (flag == SupportFlag::Transpose) return "transpose";
    return flag == SupportFlag::EmulatedInputs ? "emulated_inputs" : "emulated_outputs";
  }
};

}  // namespace tilecheck::caps
