find_package(GTest REQUIRED)
include(GoogleTest)

add_library(holosum_test_support INTERFACE)
target_link_libraries(holosum_test_support INTERFACE holosum_library GTest::gtest_main GTest::gmock)
target_compile_definitions(holosum_test_support INTERFACE HOLOSUM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One GoogleTest program, NAME_tests, from the sources in the calling folder.
function(holosum_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE holosum_test_support)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
