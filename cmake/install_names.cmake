# Installs what comes from the list of commands: their names, man pages and completion. install.cmake sets it up.
cmake_policy(VERSION 3.22)
file(REMOVE_RECURSE "${staging}")
set(completions "${staging}/share/bash-completion/completions")
file(MAKE_DIRECTORY "${staging}/bin" "${staging}/libexec/gyrus" "${completions}")

function(write_script path text)
  file(WRITE "${staging}/${path}" "#!/bin/sh\nhere=$(dirname \"$(readlink -f \"$0\")\")\n${text}\n")
  file(CHMOD "${staging}/${path}"
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

function(add_name folder name target)
  if(wheel_scripts)  # a wheel cannot hold links
    write_script(${folder}/${name} "exec \"$here/${target}\" ${name} \"$@\"")
  else()
    file(CREATE_LINK ${target} "${staging}/${folder}/${name}" SYMBOLIC)
    file(CREATE_LINK gyrus "${completions}/${name}" SYMBOLIC)
  endif()
endfunction()

execute_process(COMMAND "${program}" man "${staging}/share/man" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${program}" completion OUTPUT_FILE "${completions}/gyrus" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${program}" --links OUTPUT_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" names "${lines}")
add_name(bin cudadetect gyrus)
foreach(name IN LISTS names)
  if(NOT name MATCHES "_cuda$")
    add_name(libexec/gyrus ${name} ../../bin/gyrus)
  elseif(with_twins)
    add_name(bin ${name} gyrus_cuda)
  endif()
endforeach()

file(INSTALL "${staging}/bin" "${staging}/libexec" DESTINATION "${CMAKE_INSTALL_PREFIX}" USE_SOURCE_PERMISSIONS
  MESSAGE_NEVER)
if(NOT wheel_scripts)
  file(INSTALL "${staging}/share" DESTINATION "${CMAKE_INSTALL_PREFIX}" MESSAGE_NEVER)
  return()
endif()

file(COPY "${staging}/share" DESTINATION "${wheel_data}")
file(GLOB programs RELATIVE "${CMAKE_INSTALL_PREFIX}/bin" "${CMAKE_INSTALL_PREFIX}/bin/*")
foreach(name IN LISTS programs)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/../python/launcher.py" "${wheel_scripts}/${name}" COPYONLY)
endforeach()
# pip puts that package beside this one, and perhaps not on the PATH.
write_script(bin/dcm2niix [[PATH="$here/../../dcm2niix:$PATH" exec dcm2niix "$@"]])
file(COPY "${staging}/bin/dcm2niix" DESTINATION "${CMAKE_INSTALL_PREFIX}/bin")
