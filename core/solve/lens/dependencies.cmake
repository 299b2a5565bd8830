find_package(hwy REQUIRED)
target_link_libraries(core_solve PRIVATE hwy::hwy)
