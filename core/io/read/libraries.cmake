find_package(FastFloat REQUIRED)
find_package(assimp REQUIRED)
find_package(LASzip REQUIRED)
find_package(liblzf REQUIRED)
if(TARGET liblzf::embed)
  # It lists sources that conda-forge leaves out, which is an error to tools that read the project, such as pip.
  set_property(TARGET liblzf::embed PROPERTY INTERFACE_SOURCES)
endif()
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(Stb REQUIRED)
find_package(TIFF REQUIRED)
set(reader_libraries FastFloat::fast_float assimp::assimp LASzip::LASzip liblzf::liblzf PNG::PNG pugixml::pugixml
                     Stb::Stb TIFF::TIFF)
