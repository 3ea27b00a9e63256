# A script that cpack runs on the staged files: adds the copyright file and the changelogs that
# Debian asks of each package. An ordinary install has no use for them.
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
set(work ${CPACK_TOPLEVEL_DIRECTORY}/documents)
file(WRITE ${work}/changelog.Debian
  "tine (${CPACK_PACKAGE_VERSION}-${CPACK_DEBIAN_PACKAGE_RELEASE}) unstable; urgency=medium\n\n"
  "  * Package tine ${CPACK_PACKAGE_VERSION}. Its changes are in changelog.gz.\n\n"
  " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/../CHANGELOG.md ${work}/changelog)
file(COPY_FILE ${CPACK_TINE_COPYRIGHT_FILE} ${work}/copyright)
execute_process(COMMAND gzip -9 --no-name --force changelog changelog.Debian
  WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  string(TOUPPER CPACK_DEBIAN_${component}_PACKAGE_NAME package)
  file(COPY ${work}/changelog.gz ${work}/changelog.Debian.gz ${work}/copyright
    DESTINATION ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share/doc/${${package}}
    NO_SOURCE_PERMISSIONS)
endforeach()

# lintian would have this file stripped, but debug information is all that it is for.
file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/tine_development/usr/share/lintian/overrides/libtine-dev
  "libtine-dev: unstripped-binary-or-object [*/tine/tine-types.debug]\n")
