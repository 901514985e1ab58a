#include "devices/cpu/engine/matrix_register.h"

#include <cstring>

#include "devices/cpu/linalg/distribution.h"

namespace tilecheck::cpu {

Matrix MatrixRegister::read_by_threads(const Choices& choices) {
  if (const std::uint8_t* elements = borrowed_)
    std::memcpy(write().data, elements, bytes_of(type_));
  read();
  if (choices.duplicate_elements && !value_->has_duplicates) {
    const std::size_t bytes = bytes_of(type_);
    std::uint8_t* const data = value_->bytes.reserve(2 * bytes);
    std::memcpy(data + bytes, data, bytes);
    value_->has_duplicates = true;
  }
  return read();
}

MutableMatrix MatrixRegister::change_by_threads(const Choices& choices) {
  read_by_threads(choices);
  if (value_.use_count() != 1) value_ = std::make_shared<Value>(*value_);
  return {type_, value_->bytes.data()};
}

void MatrixRegister::merge(MatrixRegister& from, LaneMask lanes, const Caller& wave,
                           const Choices& choices) {
  if (shares_with(from)) return;
  const std::uint8_t* const source = from.read_by_threads(choices).data;
  std::uint8_t* const target = change_by_threads(choices).data;
  const Distribution distribution(choices, type_, wave.threads(type_.scope));
  const std::size_t size = size_of(type_.component);
  lanes.for_each([&](std::uint32_t lane) {
    ElementIndex index{thread_in_scope(wave, type_.scope, lane)};
    for (; const auto position = distribution.position(index); ++index.index) {
      std::memcpy(target + *position * size, source + *position * size, size);
    }
  });
}

}  // namespace tilecheck::cpu
