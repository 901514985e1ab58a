#include <fmt/core.h>

#include <algorithm>

#include "caps/rules.h"
#include "devices/d3d12/revision.h"

// The driver gives its tiles, and the application tests for a multiple. There is no enumeration.
namespace tilecheck::d3d12 {
namespace {

struct ConstructionSupport {
  DataType type;
  std::uint32_t wave_size;
  TileShape smallest;
};

struct WaveMultiplySupport {
  MultiplyInputs inputs;
  std::uint32_t flags;
  std::uint32_t shape_count;  // The capacity going in.
  TileShape* shapes;
};

using Data = OperationSupport<ConstructionSupport, WaveMultiplySupport>;

static_assert(offsetof(ConstructionSupport, smallest) == 8 && sizeof(ConstructionSupport) == 20);
static_assert(offsetof(WaveMultiplySupport, flags) == 16);
static_assert(offsetof(WaveMultiplySupport, shapes) == 24);
// The pointer's alignment moves the union.
static_assert(offsetof(Data, construction) == sizeof(void*));
static_assert(sizeof(Data) == (sizeof(void*) == 8 ? 56 : 48));

constexpr std::uint32_t kMostShapes = 4096;

ProductShape checked(const TileShape& tile) {
  const ProductShape shape{tile.m, tile.k, tile.n};
  if (tile.m == 0 || tile.k == 0 || tile.n == 0) {
    throw caps::QueryFailure(fmt::format("the tile {} has a dimension of 0", name(shape)));
  }
  return shape;
}

bool tiles(Shape tile, Shape shape) {
  return shape.rows % tile.rows == 0 && shape.columns % tile.columns == 0;
}

class Revision08 final : public SharedQueries<Data> {
 public:
  using SharedQueries::ask;
  using SharedQueries::SharedQueries;

  caps::Answer ask(const caps::ConstructionQuery& query) const override {
    const MatrixType& matrix = query.matrix;
    const TileShape smallest = send(Operation::Construction, &Data::construction,
                                    {*data_type(matrix.component), query.wave_size})
                                   .smallest;
    if (smallest.m == 0 && smallest.k == 0 && smallest.n == 0) return {};
    return {tiles(caps::shape_of(matrix.use, checked(smallest)), matrix.shape) ? 1U : 0U};
  }

  caps::Answer ask(const caps::WaveMultiplyQuery& query) const override {
    WaveMultiplySupport support{multiply_inputs(query)};
    const WaveMultiplySupport first = send(Operation::WaveMultiply, &Data::wave_multiply, support);
    const caps::Answer answer{first.flags};
    if (!answer.has(caps::SupportFlag::Supported)) return answer;
    if (first.shape_count == 0 || first.shape_count > kMostShapes) {
      throw caps::QueryFailure(fmt::format("supported, with {} shapes", first.shape_count));
    }

    std::vector<TileShape> shapes(first.shape_count);
    support.shape_count = first.shape_count;
    support.shapes = shapes.data();
    const WaveMultiplySupport second = send(Operation::WaveMultiply, &Data::wave_multiply, support);
    channel().log_words("shapes", shapes.data(), shapes.size() * sizeof(TileShape));
    if (second.shape_count != first.shape_count) {
      throw caps::QueryFailure(fmt::format("the first call gave {} shapes, and the second {}",
                                           first.shape_count, second.shape_count));
    }
    const auto fits = [&](const TileShape& native) {
      const ProductShape tile = checked(native);
      return tiles(tile.a(), query.shape.a()) && tiles(tile.b(), query.shape.b());
    };
    return std::any_of(shapes.begin(), shapes.end(), fits) ? answer : caps::Answer{};
  }

  std::optional<std::vector<caps::Configuration>> enumerate(const caps::Limits&) const override {
    return std::nullopt;
  }
};

}  // namespace

std::unique_ptr<Revision> make_revision_0_8(const FeatureChannel& channel) {
  return std::make_unique<Revision08>(channel);
}

}  // namespace tilecheck::d3d12
