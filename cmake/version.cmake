# Writes OUTPUT, a header with VERSION and the commit that SOURCE is at.
set(commit "")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT
     "#define GPUWATT_VERSION \"${VERSION}\"\n#define GPUWATT_COMMIT \"${commit}\"\n")
