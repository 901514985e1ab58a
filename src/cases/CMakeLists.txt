tilecheck_folder(USES job oracle)
# These make the data, which is most of a case's time.
set_source_files_properties(edges.cpp operands.cpp pairwise.cpp values.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
