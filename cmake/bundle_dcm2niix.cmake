# Run by CPack. A tarball cannot depend on a package, so it gets the build of dcm2niix that its makers publish.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()
set(download "${CPACK_TOPLEVEL_DIRECTORY}/dcm2niix")
execute_process(
  COMMAND python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: --no-deps --no-compile
          --target "${download}" dcm2niix==1.0.20260724
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${download}/dcm2niix/dcm2niix" DESTINATION "${CPACK_TEMPORARY_DIRECTORY}/bin")
file(GLOB licence "${download}/*.dist-info/licenses/license.txt")
file(COPY_FILE "${licence}" "${CPACK_TEMPORARY_DIRECTORY}/share/doc/gyrus/third-party/dcm2niix")
