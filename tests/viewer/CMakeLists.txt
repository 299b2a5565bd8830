# These drive the real window on an X server, with xdotool.
if(TARGET holosum_viewer AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(X11 REQUIRED)
  add_library(viewer_harness STATIC harness/desktop.cpp harness/user.cpp)
  target_link_libraries(viewer_harness PUBLIC holosum_viewer PRIVATE X11::X11)

  holosum_add_tests(viewer)
  add_dependencies(viewer_tests holosum)
  target_link_libraries(viewer_tests PRIVATE viewer_harness)

  add_executable(viewer_benchmark benchmark/main.cpp)
  target_link_libraries(viewer_benchmark PRIVATE viewer_harness)
endif()
