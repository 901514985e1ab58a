#pragma once

#include <concepts>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/error.h"
#include "worker/message.h"

// Puts values into a message, and takes them out again. A value is plain bytes, an optional, a
// string, a vector, a map, a pair or a tuple, or a struct that TILECHECK_MEMBERS describes.
namespace tilecheck::worker {

template <typename Struct>
struct Members;

// In this namespace, names every member of a struct. It stops compiling when the struct gains one.
#define TILECHECK_MEMBERS(Struct, ...) \
  template <>                          \
  struct Members<Struct> {             \
    static auto of(auto& whole) {      \
      auto& [__VA_ARGS__] = whole;     \
      return std::tie(__VA_ARGS__);    \
    }                                  \
  }

template <typename Value>
concept Plain = std::is_trivially_copyable_v<Value> && !std::ranges::view<Value>;

template <typename Value>
concept PlainList = std::ranges::contiguous_range<Value> && Plain<typename Value::value_type>;

// A pointer is plain too, though only a null one means anything to the reader.
template <typename Value>
inline constexpr std::size_t kSizeOf = sizeof(Value);  // NOLINT(bugprone-sizeof-expression)

template <typename Value>
void put(Message& message, const Value& value) {
  if constexpr (Plain<Value>) {
    message.emplace_back(reinterpret_cast<const char*>(&value), kSizeOf<Value>);
  } else if constexpr (PlainList<Value>) {
    message.emplace_back(reinterpret_cast<const char*>(value.data()),
                         value.size() * sizeof(typename Value::value_type));
  } else if constexpr (std::ranges::range<Value>) {
    put(message, value.size());
    for (const typename Value::value_type& item : value) put(message, item);
  } else if constexpr (requires { value.has_value(); }) {
    put(message, value.has_value());
    if (value) put(message, *value);
  } else if constexpr (requires { std::tuple_size<Value>::value; }) {
    std::apply([&](const auto&... items) { (put(message, items), ...); }, value);
  } else {
    std::apply([&](const auto&... items) { (put(message, items), ...); },
               Members<Value>::of(value));
  }
}

template <typename... Values>
Message pack(const Values&... values) {
  Message message;
  (put(message, values), ...);
  return message;
}

// Throws InputError if the fields do not fit: a driver can write anywhere in its process.
class Unpacker {
 public:
  explicit Unpacker(Message message) : message_(std::move(message)) {}

  template <typename Value>
  Value take() {
    Value value{};
    fill(value);
    return value;
  }

 private:
  static void require(bool fits) {
    if (!fits) throw InputError("a message is malformed");
  }

  std::string next() {
    require(next_ < message_.size());
    return std::move(message_[next_++]);
  }

  template <typename Value>
  void fill(Value& value) {
    if constexpr (Plain<Value>) {
      const std::string field = next();
      require(field.size() == kSizeOf<Value>);
      std::memcpy(static_cast<void*>(&value), field.data(), kSizeOf<Value>);
    } else if constexpr (std::same_as<Value, std::string>) {
      value = next();
    } else if constexpr (PlainList<Value>) {
      const std::string field = next();
      require(field.size() % sizeof(typename Value::value_type) == 0);
      value.resize(field.size() / sizeof(typename Value::value_type));
      field.copy(reinterpret_cast<char*>(value.data()), field.size());
    } else if constexpr (requires { typename Value::mapped_type; }) {
      using Entry = std::pair<typename Value::key_type, typename Value::mapped_type>;
      for (Entry& entry : take<std::vector<Entry>>()) value.insert(std::move(entry));
    } else if constexpr (std::ranges::range<Value>) {
      for (auto left = take<std::size_t>(); left != 0; --left) {
        value.push_back(take<typename Value::value_type>());
      }
    } else if constexpr (requires { value.has_value(); }) {
      if (take<bool>()) value = take<typename Value::value_type>();
    } else if constexpr (requires { std::tuple_size<Value>::value; }) {
      std::apply([this](auto&... items) { (this->fill(items), ...); }, value);
    } else {
      std::apply([this](auto&... items) { (this->fill(items), ...); }, Members<Value>::of(value));
    }
  }

  Message message_;
  std::size_t next_ = 0;
};

template <typename Value>
Value unpack(Message message) {
  return Unpacker(std::move(message)).take<Value>();
}

}  // namespace tilecheck::worker
