# What `cmake --install` and CPack add to the folders' own rules: manual pages, completion, the
# links to SMPI's names, and the Debian package.

set(man_dir ${PROJECT_BINARY_DIR}/man)
add_custom_command(OUTPUT ${man_dir}/farside/farside.1
  COMMAND ${CMAKE_COMMAND} -DBIN=${PROJECT_BINARY_DIR}/${FARSIDE_BIN_DIR} -DOUT=${man_dir}
          -DVERSION=${PROJECT_VERSION} -P ${CMAKE_CURRENT_LIST_DIR}/ManPages.cmake
  DEPENDS farside smpirun smpicc smpicxx smpif90 ${CMAKE_CURRENT_LIST_DIR}/ManPages.cmake
  COMMENT "Writing the manual pages" VERBATIM)
add_custom_target(man_pages ALL DEPENDS ${man_dir}/farside/farside.1)

install(DIRECTORY ${man_dir}/farside/ DESTINATION share/man/man1)
# `man` looks in ../share/man from each folder of PATH.
install(DIRECTORY ${man_dir}/smpi/ DESTINATION ${FARSIDE_LIB_DIR}/share/man/man1)
install(FILES tools/completion.bash DESTINATION share/bash-completion/completions RENAME farside)
install(DIRECTORY docs/ examples DESTINATION share/doc/farside)
install(FILES LICENSE DESTINATION share/doc/farside RENAME copyright)

# In /usr these names are SimGrid's, and in /usr/local they would hide SimGrid's. Any other prefix
# is on PATH only by the user's choice, so there they go beside `farside` too.
set(links ${PROJECT_BINARY_DIR}/links)
file(MAKE_DIRECTORY ${links}/${FARSIDE_BIN_DIR} ${links}/share/man/man1)
foreach(name smpirun smpicc smpicxx smpif90 smpiff)
  file(CREATE_LINK ../${FARSIDE_SMPI_BIN_DIR}/${name} ${links}/${FARSIDE_BIN_DIR}/${name} SYMBOLIC)
  file(CREATE_LINK ../../../${FARSIDE_LIB_DIR}/share/man/man1/${name}.1
       ${links}/share/man/man1/${name}.1 SYMBOLIC)
endforeach()
install(CODE "set(links [[${links}]])" CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  if(NOT prefix MATCHES "^/(usr|usr/local)?$")
    file(INSTALL "${links}/" DESTINATION "${prefix}")
  endif()
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME farside)
set(CPACK_PACKAGE_CONTACT "The Farside developers")
set(CPACK_PACKAGE_DESCRIPTION
"Farside runs unmodified MPI programs and traces on a modelled machine, and
predicts their time. Its smpirun and smpicc are in /usr/${FARSIDE_SMPI_BIN_DIR}.")
set(CPACK_SET_DESTDIR ON) # so that the rule above sees the real prefix
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What no binary shows: smpicc runs gcc on MPICH's headers, and `farside record` needs mpiexec.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev, libmpich-dev, mpich")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, gfortran")
include(CPack)
