# cmake -DFOLDER=core/engine -DALLOWED=engine,device,base -P CheckIncludes.cmake
# Fails if a file under FOLDER includes the application, the CUDA back end, or a layer that is not ALLOWED.
string(REPLACE "," "|" layers ${ALLOWED})
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include [\"<](\\.\\.|app|core|cuda|python|tests)/")
  list(FILTER includes EXCLUDE REGEX "^#include \"core/(${layers})/")
  if(includes)
    message(SEND_ERROR "${file} may include only the layers ${ALLOWED}, but has ${includes}")
  endif()
endforeach()
