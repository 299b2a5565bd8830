find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.5 CONFIG REQUIRED)

nanobind_add_module(holosum_python NB_SUPPRESS_WARNINGS arrays.cpp calibrate.cpp calls.cpp module.cpp)
target_compile_options(nanobind-static PRIVATE -w)  # Its warnings are not ours to mend.

add_library(holosum_module INTERFACE)
target_link_libraries(holosum_module INTERFACE holosum_library)
target_compile_definitions(holosum_module INTERFACE HOLOSUM_VERSION="${PROJECT_VERSION}")
target_link_libraries(holosum_python PRIVATE holosum_module)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The CUDA runtime inside must not meet PyTorch's or CuPy's.
  target_link_options(holosum_module INTERFACE LINKER:--exclude-libs,ALL)
  include(wheels.cmake)
endif()

# The package is put together in this folder of the build, for PYTHONPATH. Once it is installed, an environment's
# libraries are three folders up from site-packages/holosum.
set(package ${CMAKE_CURRENT_BINARY_DIR}/holosum)
set_target_properties(holosum_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${package}>
                                                INSTALL_RPATH "$ORIGIN/../../..;${CMAKE_INSTALL_RPATH}")
file(GLOB sources CONFIGURE_DEPENDS holosum/*.py holosum/*.pyi holosum/py.typed)
add_custom_command(OUTPUT copied DEPENDS ${sources} COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
                   COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${package}
                   COMMAND ${CMAKE_COMMAND} -E touch copied VERBATIM)
target_sources(holosum_python PRIVATE copied)

if(SKBUILD)
  install(TARGETS holosum_python LIBRARY DESTINATION holosum COMPONENT python)
endif()
