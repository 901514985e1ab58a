#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runner/options.h"
#include "runner/shrink.h"
#include "worker/supervisor.h"

// A bug report about one case on one device, with all that someone else needs to run it.
namespace tilecheck::reproducer {

struct Request {
  std::string name;  // The case's, or a pattern that matches just one.
  runner::RunOptions run;
  double seconds_to_shrink = 60;  // Of a failure. With 0 the whole case is written.
};

struct Reproducer {
  std::map<std::string, std::string> files;  // By name.
  std::string verdict;                       // One sentence: what the device made of the case.
  std::vector<std::string> notes;            // Such as why a file is missing.
};

// Runs the case, and then has a worker of `launch` make the files, so that a case which crashes the
// driver has its report too. Throws InputError or Unavailable.
Reproducer make(const Request& request, const worker::Launch& launch, worker::Patience patience);

// The same for a failure that is already shrunk. The report also tells of the `whole` case, which
// can name the rule and the inputs of a wrong element.
Reproducer make(const Request& request, const runner::Shrunk& shrunk, const worker::Launch& launch,
                worker::Patience patience, const std::optional<runner::Outcome>& whole = {});

// What that worker serves with. It keeps the reference.
worker::Handler make_service(const Request& request);

// Writes all the files or none, and returns their paths. Throws InputError rather than replace one.
std::vector<std::filesystem::path> write(const Reproducer& reproducer,
                                         const std::filesystem::path& folder);

}  // namespace tilecheck::reproducer
