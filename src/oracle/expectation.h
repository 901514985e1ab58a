#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "oracle/acceptable.h"
#include "oracle/input.h"
#include "oracle/mismatch.h"

// What a job's buffers may hold when it has run, as plain data, and the judge of that.
namespace tilecheck::oracle {

// A matrix, or the vectors of several threads, that the job leaves in a buffer.
struct ExpectedResult {
  std::string name;
  std::string rule;  // As a sentence.
  Placement placement;
  // Never empty, and all of one type and shape. The result must fit one of them as a whole: a
  // device checks bounds for the whole matrix or for each element, but does not mix the two.
  std::vector<AcceptableMatrix> alternatives;
  std::vector<Input> inputs;
};

// A rule that ties together values that are open one by one, such as the lengths of all threads.
struct Relation {
  std::string rule;
  std::function<std::vector<Difference>(ByteSpan buffer)> violations;
};

struct ExpectedBuffer {
  std::size_t buffer = 0;  // Its position in the job.
  std::string name;
  Bytes initial;  // Every byte outside the results must keep this value.
  std::vector<ExpectedResult> results;
  std::vector<Relation> relations;
};

// A buffer that is not listed is not judged.
struct Expectation {
  std::vector<ExpectedBuffer> buffers;
};

// Empty if a legal device may leave these buffers, which are all of the job's. Given what they
// held at the start, each wrong result also gets its figures, and the first one its inputs.
std::vector<Mismatch> judge(const Expectation& expectation, std::span<const Bytes> buffers,
                            std::span<const ByteSpan> initial = {});

// What the buffers hold for the sums that need no rounding, but that some legal adders miss. Empty
// if all of those are exact.
std::vector<Bits> inexact_sums(const Expectation& expectation, std::span<const Bytes> buffers);

// One legal content of a buffer, and which of its bytes are the same on every legal device.
struct LegalBytes {
  Bytes bytes;
  std::vector<bool> unique;
};

LegalBytes legal_bytes(const ExpectedBuffer& buffer);

// What a buffer holds before a case writes to it. It depends on the position and the salt, has no
// zero byte, and reads as a normal number in every float type, so that copying never changes it.
Bytes poison(std::size_t size, std::uint64_t salt);

}  // namespace tilecheck::oracle
