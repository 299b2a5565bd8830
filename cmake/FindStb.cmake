# stb has no CMake config. Defines Stb::Stb, whose headers are included as <stb_image_write.h>.
find_path(Stb_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
if(NOT Stb_INCLUDE_DIR AND CMAKE_HOST_LINUX)
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/fetch-stb ${PROJECT_BINARY_DIR}/fetched)
  find_path(Stb_INCLUDE_DIR stb_image_write.h PATHS ${PROJECT_BINARY_DIR}/fetched/stb NO_CMAKE_FIND_ROOT_PATH)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/FoundHeaders.cmake)
