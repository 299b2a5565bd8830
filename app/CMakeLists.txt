find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(viewer)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(holosum main.cpp ${sources} $<$<PLATFORM_ID:Windows>:${CMAKE_CURRENT_SOURCE_DIR}/cli/utf8.manifest>)
target_link_libraries(holosum PRIVATE holosum_library holosum_viewer CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_DEFINITIONS HOLOSUM_VERSION="${PROJECT_VERSION}")
