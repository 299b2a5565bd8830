# These see only the public header and the shared library.
add_executable(api_tests api_test.cpp)
target_link_libraries(api_tests PRIVATE holosum::holosum GTest::gtest_main GTest::gmock)
gtest_discover_tests(api_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

# So that the linter knows how the consumer is compiled.
add_library(api_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(api_consumer PRIVATE holosum::holosum)

add_test(NAME Library.ServesAConsumerOnceInstalled
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/installed
                 -DCONFIG=$<CONFIG> -DGENERATOR=${CMAKE_GENERATOR} -DMAKE=${CMAKE_MAKE_PROGRAM}
                 -DCOMPILER=${CMAKE_CXX_COMPILER} -DSANITIZE=${HOLOSUM_SANITIZE}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/install_and_consume.cmake)
