holosum_add_tests(spots)

add_executable(spots_benchmark EXCLUDE_FROM_ALL benchmark/main.cpp)
target_link_libraries(spots_benchmark PRIVATE holosum_library)
