find_package(hwy REQUIRED)
target_link_libraries(core_engine PRIVATE hwy::hwy)

# Lets the compiler vectorise the clamps in the loops that the CPU shares with the GPU.
if(NOT MSVC)
  file(GLOB simd_sources ${CMAKE_CURRENT_LIST_DIR}/cpu/*_simd.cpp)
  set_source_files_properties(${simd_sources} PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;-ffp-contract=fast")
endif()
