# cmake --install, CPack's .deb and tarball, and the contents of a wheel, whose prefix is the Python package's folder.
install(TARGETS gyrus RUNTIME DESTINATION bin COMPONENT runtime)
if(TARGET gyrus_cuda)
  install(TARGETS gyrus_cuda RUNTIME DESTINATION bin COMPONENT runtime)
endif()
install(DIRECTORY data/ workflow DESTINATION share/gyrus COMPONENT runtime)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/gyrus-home DESTINATION share COMPONENT runtime)
install(FILES README.md LICENSE CITATION.cff DESTINATION share/doc/gyrus COMPONENT runtime)
install(DIRECTORY docs DESTINATION share/doc/gyrus COMPONENT runtime)
# The terms of what is linked in, as Debian and Ubuntu keep them.
foreach(name libboost-math-dev libdeflate-dev libeigen3-dev libexpat1-dev libfmt-dev libstb-dev
    nlohmann-json3-dev zlib1g-dev)
  install(FILES /usr/share/doc/${name}/copyright DESTINATION share/doc/gyrus/third-party RENAME ${name}
    COMPONENT runtime OPTIONAL)
endforeach()

install(CODE "
  set(program [[$<TARGET_FILE:gyrus>]])
  set(with_twins $<TARGET_EXISTS:gyrus_cuda>)
  set(staging [[${PROJECT_BINARY_DIR}/staging]])
  set(wheel_scripts [[${SKBUILD_SCRIPTS_DIR}]])
  set(wheel_data [[${SKBUILD_DATA_DIR}]])
  include([[${PROJECT_SOURCE_DIR}/cmake/install_names.cmake]])" COMPONENT runtime)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "FreeSurfer's slow tools, rebuilt for CPUs and GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Reconstructs T1-weighted scans into FreeSurfer subject folders, and analyses groups.")
set(CPACK_PACKAGE_CONTACT "The gyrus project")
set(CPACK_PACKAGE_FILE_NAME gyrus-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS dcm2niix)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/bundle_dcm2niix.cmake)
include(CPack)
