find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(HOLOSUM_CUDA)
  list(FILTER sources EXCLUDE REGEX "/no_gpu\\.cpp$")
endif()
add_library(holosum_core OBJECT ${sources})
target_include_directories(holosum_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(holosum_core PUBLIC fmt::fmt Threads::Threads)

# Each part names the libraries that it needs, in a file beside its sources.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS dependencies.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
