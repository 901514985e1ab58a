# tilecheck_add_tests(NAME [SHARDS count] [BASELINE file] [ARGS argument...])
#
# Adds the tests NAME.shard1 to NAME.shardN, each a `tilecheck run` with ARGS on one core, so that
# `ctest -j` schedules them. NAME.report then merges them into report.html, junit.xml and
# failures.csv, in the folder NAME of the current build folder. All have the label NAME.

find_program(TILECHECK_PROGRAM tilecheck REQUIRED)

function(tilecheck_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SHARDS;BASELINE" "ARGS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tilecheck_add_tests: put ARGS before ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_SHARDS)
    set(arg_SHARDS 1)
  endif()
  if(arg_BASELINE)
    get_filename_component(baseline "${arg_BASELINE}" ABSOLUTE)
    list(APPEND arg_ARGS --baseline "${baseline}")
  endif()
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}")

  # tilecheck never overwrites a run, so the last one is removed first. As a fixture's clean-up,
  # the report comes after the shards even if they fail.
  add_test(NAME ${name}.clear COMMAND "${CMAKE_COMMAND}" -E rm -rf "${out}/shards")
  add_test(NAME ${name}.report COMMAND "${TILECHECK_PROGRAM}" report "${out}/shards"
           --html "${out}/report.html" --junit "${out}/junit.xml" --failures "${out}/failures.csv")
  set_tests_properties(${name}.clear PROPERTIES FIXTURES_SETUP ${name} LABELS ${name})
  set_tests_properties(${name}.report PROPERTIES FIXTURES_CLEANUP ${name} LABELS ${name})

  foreach(shard RANGE 1 ${arg_SHARDS})
    add_test(NAME ${name}.shard${shard} COMMAND "${TILECHECK_PROGRAM}" run --jobs 1 ${arg_ARGS}
             --shard ${shard}/${arg_SHARDS} --out "${out}/shards/${shard}")
    set_tests_properties(${name}.shard${shard} PROPERTIES FIXTURES_REQUIRED ${name} LABELS ${name})
  endforeach()
endfunction()
