#include "support/json.h"

namespace tilecheck::json {
namespace {

// Copying or printing a value recurses.
constexpr std::size_t kDeepestNesting = 16;
// An ordered object finds a key by linear search.
constexpr std::size_t kMostKeys = 64;

// A pass of its own: given a callback, the library's parser takes quadratic time on a long list.
class Guard final : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_array() override { return close(); }

  // The parser would let the last of two equal keys win.
  bool key(string_t& key) override {
    std::vector<std::string>& keys = keys_.back();
    if (std::ranges::count(keys, key) != 0) {
      throw InputError(fmt::format("the key '{}' is given twice", key));
    }
    if (keys.size() == kMostKeys) {
      throw InputError(fmt::format("an object has more than the limit of {} keys", kMostKeys));
    }
    keys.push_back(key);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    refuse(error);
  }

 private:
  bool open() {
    if (keys_.size() > kDeepestNesting) throw InputError("it is nested too deeply");
    keys_.emplace_back();
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::vector<std::string>> keys_;  // Of each object or list that is open.
};

}  // namespace

Json parse(std::string_view text) {
  Guard guard;
  Json::sax_parse(text, &guard);
  return Json::parse(text);
}

void refuse(const Json::exception& error) {
  // Past the library's own "[json.exception.parse_error.101] ".
  const std::string_view what = error.what();
  throw InputError(std::string(what.substr(what.find(' ') + 1)));
}

std::string for_output(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace tilecheck::json
