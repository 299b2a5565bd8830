holosum_add_tests(scene)

add_executable(scene_benchmark EXCLUDE_FROM_ALL benchmark/main.cpp)
target_link_libraries(scene_benchmark PRIVATE holosum_library)
