find_package(reproc REQUIRED)
target_link_libraries(core_io PRIVATE reproc)
