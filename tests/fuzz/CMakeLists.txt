# The readers alone, so that `./dev fuzz` need not build the rest with sanitizers.
if(HOLOSUM_SANITIZE MATCHES "fuzzer")
  file(GLOB readers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/io/read/*.cpp ${PROJECT_SOURCE_DIR}/core/io/ffmpeg/*.cpp)
  add_executable(fuzz_readers fuzz_readers.cpp ${readers} ${PROJECT_SOURCE_DIR}/core/base/thread_pool.cpp
                              ${PROJECT_SOURCE_DIR}/core/data/cloud.cpp)
  target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/embedded)
  include(${PROJECT_SOURCE_DIR}/core/io/read/libraries.cmake)
  find_package(fmt REQUIRED)
  find_package(reproc REQUIRED)
  target_link_libraries(fuzz_readers PRIVATE fmt::fmt reproc ${reader_libraries})
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
