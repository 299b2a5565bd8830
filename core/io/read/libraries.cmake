find_package(FastFloat REQUIRED)
find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(glm REQUIRED)
find_package(LASzip REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(liblzf REQUIRED)
if(TARGET liblzf::embed)
  # It lists sources that conda-forge leaves out, which is an error to tools that read the project, such as pip.
  set_property(TARGET liblzf::embed PROPERTY INTERFACE_SOURCES)
endif()
find_package(Matio REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(Stb REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
set(reader_libraries FastFloat::fast_float assimp::assimp draco::draco LASzip::LASzip liblzf::liblzf Matio::Lazy
                     meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json OpenEXR::OpenEXRCore PNG::PNG
                     pugixml::pugixml Stb::Stb TIFF::TIFF ZLIB::ZLIB zstd::libzstd_shared
                     libjpeg-turbo::turbojpeg glm::glm-header-only)

# Where libmatio is loaded by name, HDF5 comes with it.
find_library(HDF5_LIBRARY hdf5 REQUIRED)
get_target_property(matio_by_name Matio::Lazy INTERFACE_COMPILE_DEFINITIONS)
if(NOT matio_by_name)
  list(APPEND reader_libraries ${HDF5_LIBRARY})
endif()
