tilecheck_folder()
target_link_libraries(tilecheck_support PUBLIC fmt::fmt Threads::Threads)
