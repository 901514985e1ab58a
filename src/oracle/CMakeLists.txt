find_package(Boost REQUIRED)
tilecheck_folder(USES spec OPTIMISED)
target_link_libraries(tilecheck_oracle PRIVATE Boost::headers)
