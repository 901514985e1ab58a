#include "devices/cpu/engine/matrix_cache.h"

#include <cstring>

#include "devices/cpu/engine/places.h"
#include "devices/cpu/engine/wave.h"

namespace tilecheck::cpu {

Matrix MatrixCache::load(const Wave& wave, const MatrixType& type,
                         const MatrixReference& reference) {
  const Resource& resource = wave.launch.resources[reference.handle];
  if (resource.is_constant) {
    for (const Entry& entry : entries_) {
      if (entry.reference == reference && entry.type == type) return {type, entry.elements.data()};
    }
  }
  Entry& entry = entries_[oldest_++ % entries_.size()];
  entry.type = type;
  entry.reference = reference;
  const MutableMatrix loaded{type, entry.elements.reserve(bytes_of(type))};
  if (resource.binding == nullptr) {
    std::memset(loaded.data, wave.choices().unwritten, bytes_of(type));
    return loaded.view();
  }
  wave.launch.operations.load(wave.caller, loaded,
                              buffer_place(resource.readable, reference, type.component));
  return loaded.view();
}

}  // namespace tilecheck::cpu
