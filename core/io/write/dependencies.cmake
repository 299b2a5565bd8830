find_package(Stb REQUIRED)
find_package(PNG REQUIRED)
find_package(libdeflate REQUIRED)
target_link_libraries(core_io PRIVATE Stb::Stb PNG::PNG libdeflate::libdeflate_shared)
