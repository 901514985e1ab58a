#pragma once

#include <span>
#include <string>

#include "cases/framework/test_job.h"

namespace tilecheck::diagnosis {

// What can be seen to be wrong with the first wrong result: "sum: only row 7 is wrong", "result: it
// is the transpose of what is expected". `buffers` are what the job left. Empty if there is nothing
// to say.
std::string symptom_of(const cases::TestJob& test_job, std::span<const Bytes> buffers);

}  // namespace tilecheck::diagnosis
