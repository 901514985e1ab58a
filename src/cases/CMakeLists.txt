tilecheck_folder(USES job kernel oracle)
# These make the data, which is most of a case's time.
set_source_files_properties(data/edges.cpp data/operands.cpp data/values.cpp framework/pairwise.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
