include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
target_link_libraries(core_io PRIVATE ${reader_libraries})

include(Embed)
holosum_embed(core_io ${PROJECT_SOURCE_DIR}/assets/scenes/knot.ply)
