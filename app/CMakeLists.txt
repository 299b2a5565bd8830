find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(viewer)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(holosum main.cpp ${sources} $<$<PLATFORM_ID:Windows>:${CMAKE_CURRENT_SOURCE_DIR}/cli/utf8.manifest>)
target_link_libraries(holosum PRIVATE holosum_library holosum_viewer CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_DEFINITIONS HOLOSUM_VERSION="${PROJECT_VERSION}")
target_link_libraries(holosum PRIVATE ${CMAKE_DL_LIBS})

# The program looks for ffmpeg beside itself, so the environment's serves with nothing activated.
find_program(FFMPEG ffmpeg)
if(FFMPEG AND UNIX)
  add_custom_command(TARGET holosum POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink ${FFMPEG} $<TARGET_FILE_DIR:holosum>/ffmpeg)
endif()

option(HOLOSUM_MPI "Build the plug-in that shares a render between MPI ranks, if MPI is found" ON)
if(HOLOSUM_MPI AND UNIX)
  find_package(MPI COMPONENTS C)
  if(MPI_C_FOUND)
    add_subdirectory(mpi)
  endif()
endif()
