# Lets a target's sources hold a file: `const unsigned char kBytes[] = {` `#include "NAME.inc"` `};`
# It is done when configuring, so that the linters find the result before anything is built.
function(holosum_embed target file)
  cmake_path(GET file FILENAME name)
  set(output ${PROJECT_BINARY_DIR}/embedded/${name}.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  if(${file} IS_NEWER_THAN ${output})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    file(WRITE ${output} "${bytes}\n")
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
