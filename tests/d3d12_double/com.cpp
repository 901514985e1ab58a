// This file defines the ids that the headers declare.
#define INITGUID
#include "com.h"

#include <algorithm>
#include <cstdio>
#include <map>

namespace tilecheck::d3d12_double {
namespace {

// More than any interface has.
constexpr std::size_t kSlots = 128;

std::map<const Face*, std::shared_ptr<Object>>& living() {
  static auto* const objects = new std::map<const Face*, std::shared_ptr<Object>>;
  return *objects;
}

void unexpected_method() {
  require(false, "a method was called that the double does not have");
}

}  // namespace

void require(bool holds, std::string_view rule) {
  if (holds) return;
  std::fprintf(stderr, "d3d12 double: %.*s\n", static_cast<int>(rule.size()), rule.data());
  std::abort();
}

HRESULT Object::hand_out(const std::shared_ptr<Object>& object, REFIID id, void** result) {
  *result = nullptr;
  if (std::find(object->ids_.begin(), object->ids_.end(), id) == object->ids_.end()) {
    return E_NOINTERFACE;
  }
  living()[&object->face_] = object;
  object->AddRef();
  *result = &object->face_;
  return S_OK;
}

std::shared_ptr<Object> Object::find(const Face* face) {
  const auto found = living().find(face);
  return found == living().end() ? nullptr : found->second;
}

void Object::implement(std::vector<IID> ids, std::initializer_list<Method> methods) {
  ids_ = std::move(ids);
  table_.assign(kSlots, unexpected_method);
  for (const Method& method : {METHOD(ID3D12Object, QueryInterface), METHOD(ID3D12Object, AddRef),
                               METHOD(ID3D12Object, Release)}) {
    table_[method.slot] = method.function;
  }
  for (const Method& method : methods) table_.at(method.slot) = method.function;
  face_ = {table_.data(), this};
}

HRESULT Object::QueryInterface(REFIID id, void** result) {
  const std::shared_ptr<Object> other = companion(id);
  return hand_out(other ? other : find(&face_), id, result);
}

ULONG Object::AddRef() {
  return ++references_;
}

ULONG Object::Release() {
  require(references_ > 0, "an object may not be released more often than it was referenced");
  const ULONG left = --references_;
  if (left == 0) living().extract(&face_);
  return left;
}

}  // namespace tilecheck::d3d12_double
