// This file defines the ids that the headers declare.
#define INITGUID
#include "com.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <utility>

namespace tilecheck::d3d12_double {
namespace {

// More than any interface has.
constexpr std::size_t kSlots = 128;

std::map<const Face*, std::shared_ptr<Object>>& living() {
  static auto* const objects = new std::map<const Face*, std::shared_ptr<Object>>;
  return *objects;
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

template <std::size_t Slot>
void Object::unexpected_method(const Face* face) {
  face->object->refuse_slot(Slot);
}

void Object::refuse_slot(std::size_t slot) const {
  std::string method = "slot " + std::to_string(slot);
  if (slot >= preview_.first_slot && slot - preview_.first_slot < preview_.methods.size()) {
    method.append(", ").append(preview_.methods[slot - preview_.first_slot]).append(",");
  }
  require(false, method + " was called, which the double does not have");
}

void Object::implement(std::vector<IID> ids, std::initializer_list<Method> methods) {
  ids_ = std::move(ids);
  table_ = []<std::size_t... Slot>(std::index_sequence<Slot...>) {
    return std::vector{reinterpret_cast<Function>(&unexpected_method<Slot>)...};
  }(std::make_index_sequence<kSlots>());
  for (const Method& method : {METHOD(ID3D12Object, QueryInterface), METHOD(ID3D12Object, AddRef),
                               METHOD(ID3D12Object, Release)}) {
    table_[method.slot] = method.function;
  }
  for (const Method& method : methods) table_.at(method.slot) = method.function;
  face_ = {table_.data(), this};
}

void Object::implement_too(PreviewInterface preview, std::string_view name, Function function) {
  preview_ = std::move(preview);
  ids_.push_back(preview_.id);
  for (std::size_t i = 0; i < preview_.methods.size(); ++i) {
    if (preview_.methods[i] == name) table_.at(preview_.first_slot + i) = function;
  }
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
