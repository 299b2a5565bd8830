find_package(Ducc REQUIRED)
find_package(hwy REQUIRED)
target_link_libraries(core_optics PRIVATE Ducc::Ducc hwy::hwy)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/line_transform_avx2.cpp PROPERTIES
                              COMPILE_OPTIONS "$<IF:$<CXX_COMPILER_ID:MSVC>,/arch:AVX2,-mavx2;-mfma>")
endif()
