#include "diagnosis/symptom.h"

#include <gmock/gmock.h>

namespace tilecheck::diagnosis {
namespace {

using oracle::Number;

constexpr ComponentType kType = ComponentType::I32;
constexpr Shape kShape{8, 8};
constexpr oracle::Placement kPlace{0, 32};

int addend(Coordinate at) {
  return static_cast<int>(1 + (at.row * at.column + at.row) % 5);
}

int total(Coordinate at) {
  return static_cast<int>(100 + 8 * at.row + at.column) + addend(at);
}

Bytes bytes_of(const std::function<Number(Coordinate)>& value) {
  Bytes bytes(4 * kShape.elements());
  write_matrix(bytes, kPlace, oracle::matrix_of(kType, kShape, value));
  return bytes;
}

std::string symptom(const std::function<Number(Coordinate)>& found) {
  const oracle::Input input{
      "addend", 1, kType, kShape, kPlace, [](Coordinate at) { return oracle::Block{at, {1, 1}}; }};
  const Bytes initial = bytes_of([](Coordinate) { return 7; });
  cases::TestJob test_job;
  test_job.job.buffers = {{"total", initial}, {"addend", bytes_of(addend)}};
  const oracle::ExpectedResult result{
      "total", "A rule.", kPlace, {same_bits(oracle::matrix_of(kType, kShape, total))}, {input}};
  test_job.expectation.buffers.push_back({0, "total", initial, {result}});
  return symptom_of(test_job, std::vector<Bytes>{bytes_of(found)});
}

TEST(Symptom, SaysWhatCanBeSeen) {
  using testing::EndsWith;
  EXPECT_EQ(symptom(total), "");
  EXPECT_EQ(symptom([](Coordinate at) { return at.row == 7 ? 0 : total(at); }),
            "total: 8 of 64 elements are wrong, only in row 7; it has zero there");
  EXPECT_THAT(symptom([](Coordinate at) { return total({at.column, at.row}); }),
              EndsWith("it is the transpose of what is expected"));
  EXPECT_THAT(symptom([](Coordinate at) { return total(at) - addend(at); }),
              EndsWith("what addend adds is missing"));
  EXPECT_THAT(symptom([](Coordinate at) { return at.column < 4 ? total(at) : 7; }),
              EndsWith("only in columns 4 to 7; nothing was written there"));
  EXPECT_THAT(symptom([](Coordinate at) { return total({at.row ^ 1, at.column}); }),
              EndsWith("the right values are in the wrong places"));
  EXPECT_THAT(symptom([](Coordinate at) { return 2 * total(at); }),
              EndsWith("2 times what is expected"));
}

}  // namespace
}  // namespace tilecheck::diagnosis
