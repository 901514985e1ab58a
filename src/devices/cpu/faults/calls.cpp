#include "devices/cpu/faults/calls.h"

#include <algorithm>

#include "devices/cpu/numeric/scalars.h"

namespace tilecheck::cpu {
namespace {

Matrix matrix_of(const Tile& tile, MatrixUse use, MatrixScope scope) {
  return {{tile.type(), tile.shape(), use, scope}, tile.data()};
}

MutableMatrix result_of(Tile& tile, MatrixUse use, MatrixScope scope) {
  return {{tile.type(), tile.shape(), use, scope}, tile.data()};
}

Vectors columns_of(const Tile& tile) {
  return {{tile.type(), tile.rows()}, tile.columns(), tile.data()};
}

MutableVectors result_columns_of(Tile& tile) {
  return {{tile.type(), tile.rows()}, tile.columns(), tile.data()};
}

Vectors one_vector(const Tile& tile) {
  return {{tile.type(), tile.count()}, 1, tile.data()};
}

}  // namespace

Shape Transfer::lines() const {
  return place.layout == MatrixLayout::ColMajor ? tile.shape().transposed() : tile.shape();
}

Transfer Transfer::part(Coordinate first, Shape shape) const {
  Transfer part{*this, place, tile.block(first, shape)};
  if (place.layout == MatrixLayout::ColMajor) std::swap(first.row, first.column);
  part.place.offset += first.row * place.stride + first.column * size_of(place.stored);
  return part;
}

Tile Transfer::in_memory() const {
  Transfer load{*this, place, Tile(place.stored, tile.shape())};
  load.site = Site::Load;
  load.run();
  return load.tile;
}

Transfer Transfer::store_of(Tile replacement) const {
  Transfer store{*this, place, std::move(replacement)};
  store.site = Site::Store;
  return store;
}

void Transfer::run() {
  if (tile.count() == 0) return;
  if (loads()) {
    next->load(caller, result_of(tile, use, scope), place);
  } else if (site == Site::VectorAccumulate) {
    next->accumulate_vector(caller, one_vector(tile), place);
  } else if (kAtomicSites.meet(site)) {
    next->accumulate_store(caller, matrix_of(tile, use, scope), place);
  } else {
    next->store(caller, matrix_of(tile, use, scope), place);
  }
}

void Copy::run() {
  if (site == Site::Splat) {
    next->fill(caller, result_of(result, use, scope), {source.type(), source.data()});
    return;
  }
  const Tile fitted = source.read_as(transpose ? result.shape().transposed() : result.shape());
  if (site == Site::Cast) {
    next->cast(caller, result_of(result, use, scope), matrix_of(fitted, source_use, scope),
               transpose);
  } else {
    next->convert_vectors(caller, result_columns_of(result), columns_of(fitted));
  }
}

Product Product::terms(std::uint32_t first, std::uint32_t count) const {
  Product part = *this;
  part.a = a.block({0, first}, {a.rows(), count});
  part.b = b.block({first, 0}, {count, b.columns()});
  return part;
}

void Product::run() {
  using enum MatrixUse;
  a = a.read_as(Shape{result.rows(), depth()});
  b = b.read_as(Shape{depth(), result.columns()});
  if (addend) addend = addend->read_as(result.shape());
  if (site == Site::MatVec) {
    next->mat_vec(caller, result_columns_of(result),
                  {matrix_of(a, A, scope), layout, columns_of(b), interpretation,
                   addend ? std::optional(columns_of(*addend)) : std::nullopt});
  } else if (site == Site::OuterProduct) {
    next->outer_product(caller, result_of(result, Accumulator, scope), one_vector(a),
                        one_vector(b));
  } else {
    next->multiply(caller, result_of(result, Accumulator, scope), matrix_of(a, A, scope),
                   matrix_of(b, B, scope),
                   addend ? std::optional(matrix_of(*addend, Accumulator, scope)) : std::nullopt);
  }
}

void Sum::run() {
  using enum MatrixUse;
  addend = addend.read_as(result.shape());
  next->accumulate(caller, result_of(result, Accumulator, scope),
                   matrix_of(accumulator, Accumulator, scope), matrix_of(addend, use, scope));
}

void ElementAccess::run() {
  switch (site) {
    case Site::Length: value = true_length(); break;
    case Site::GetCoordinate: coordinate = next->coordinate(caller, type, index); break;
    case Site::Get: next->get(caller, bytes_of(&value), {type, read}, index); break;
    default: next->set(caller, {type, written}, index, bytes_of(&value));
  }
}

bool Pipeline::any_instruction(const std::function<bool(const program::Instruction&)>& test) const {
  return std::ranges::any_of(program.blocks, [&](const program::Block& block) {
    return std::ranges::any_of(block.instructions, test);
  });
}

}  // namespace tilecheck::cpu
