# libholosum, the shared library behind include/holosum, and its installation with a CMake config.
include(CMakePackageConfigHelpers)

add_library(holosum_api SHARED)
add_library(holosum::holosum ALIAS holosum_api)
target_link_libraries(holosum_api PRIVATE ${layers})
target_include_directories(holosum_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(holosum_api INTERFACE cxx_std_20)
set_target_properties(holosum_api PROPERTIES
  OUTPUT_NAME holosum
  EXPORT_NAME holosum
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  WINDOWS_EXPORT_ALL_SYMBOLS ON)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Nothing else is exported, so that the CUDA runtime and stb inside cannot clash with a caller's own.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: extern \"C++\" { holosum::api::*; }; local: *; };\n")
  target_link_options(holosum_api PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)
  # A caller needs the same libraries, and a C++ runtime that is as new as ours.
  target_link_options(holosum_api INTERFACE -L${dependencies} LINKER:-rpath,${dependencies},-rpath-link,${dependencies})
endif()

set(config ${CMAKE_INSTALL_LIBDIR}/cmake/holosum)
write_basic_package_version_file(holosumConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS holosum_api EXPORT holosum COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT holosum FILE holosumConfig.cmake NAMESPACE holosum:: DESTINATION ${config} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/holosumConfigVersion.cmake DESTINATION ${config} COMPONENT library)
install(FILES include/holosum/holosum.hpp include/holosum/calibrate.hpp core/base/error.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/holosum COMPONENT library)
