holosum_add_tests(readers)

# The tests write their own files with the same libraries.
include(${PROJECT_SOURCE_DIR}/core/io/read/libraries.cmake)
target_link_libraries(readers_tests PRIVATE ${reader_libraries} OpenEXR::OpenEXR ${HDF5_LIBRARY})
