holosum_add_tests(engine)
find_package(hwy REQUIRED)
target_link_libraries(engine_tests PRIVATE hwy::hwy)
if(HOLOSUM_CUDA)
  target_sources(engine_tests PRIVATE cuda/occupancy_test.cpp)
endif()

add_executable(engine_benchmark EXCLUDE_FROM_ALL benchmark/main.cpp)
target_link_libraries(engine_benchmark PRIVATE holosum_library)
