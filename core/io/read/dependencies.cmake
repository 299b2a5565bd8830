find_package(FastFloat REQUIRED)
find_package(assimp REQUIRED)
find_package(LASzip REQUIRED)
find_package(liblzf REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(Stb REQUIRED)
find_package(TIFF REQUIRED)
target_link_libraries(holosum_core PRIVATE FastFloat::fast_float assimp::assimp LASzip::LASzip liblzf::liblzf PNG::PNG
                                           pugixml::pugixml Stb::Stb TIFF::TIFF)

include(Embed)
holosum_embed(holosum_core ${PROJECT_SOURCE_DIR}/assets/scenes/knot.ply)
