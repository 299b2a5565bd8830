# holosum_layer(NAME [LOWER...]) makes the object library core_NAME from core/NAME. The build fails if one of its
# files includes a layer that LOWER does not lead to. A dependencies.cmake beside its sources names their libraries.
function(holosum_layer name)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set(target core_${name})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  if(HOLOSUM_CUDA)
    list(FILTER files EXCLUDE REGEX "/no_gpu\\.cpp$")
  endif()
  add_library(${target} OBJECT ${files})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  set_property(GLOBAL APPEND PROPERTY HOLOSUM_LAYERS ${target})

  set(allowed ${name})
  foreach(lower IN LISTS ARGN)
    target_link_libraries(${target} PUBLIC core_${lower})
    get_target_property(further core_${lower} HOLOSUM_MAY_INCLUDE)
    list(APPEND allowed ${further})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(${target} PROPERTIES HOLOSUM_MAY_INCLUDE "${allowed}")

  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  list(JOIN allowed "," allowed)
  add_custom_command(OUTPUT ${name}.checked DEPENDS ${files} ${check} COMMENT "Checking the includes of core/${name}"
                     COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DALLOWED=${allowed} -P ${check}
                     COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked VERBATIM)
  target_sources(${target} PRIVATE ${name}.checked)

  file(GLOB_RECURSE parts CONFIGURE_DEPENDS ${folder}/dependencies.cmake)
  foreach(part IN LISTS parts)
    include(${part})
  endforeach()
endfunction()
