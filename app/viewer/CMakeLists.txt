add_library(holosum_viewer STATIC viewer.cpp)
target_link_libraries(holosum_viewer PUBLIC holosum_library)
