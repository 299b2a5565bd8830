include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
target_link_libraries(holosum_core PRIVATE ${reader_libraries})

include(Embed)
holosum_embed(holosum_core ${PROJECT_SOURCE_DIR}/assets/scenes/knot.ply)
