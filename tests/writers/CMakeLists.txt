find_package(TIFF REQUIRED)
holosum_add_tests(writers)
target_link_libraries(writers_tests PRIVATE TIFF::TIFF)
