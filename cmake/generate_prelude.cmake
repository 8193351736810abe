# Writes OUTPUT, which defines aot_prelude as the SOURCES joined in order. Their includes of each other are
# dropped, and one of any other header stays, for the compiler of the generated C to refuse.

set(text)
foreach(source IN LISTS SOURCES)
    file(READ ${source} contents)
    string(APPEND text "${contents}\n")
endforeach()
foreach(source IN LISTS SOURCES)
    string(REGEX REPLACE "^src/" "" name ${source})
    string(REPLACE "#include \"${name}\"\n" "" text "${text}")
endforeach()

string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "\n" "\\n\"\n\"" text "${text}")
file(WRITE ${OUTPUT}.new "#include \"aot/module.h\"\n\nconst char aot_prelude[] = \"${text}\";\n")
file(COPY_FILE ${OUTPUT}.new ${OUTPUT} ONLY_IF_DIFFERENT)
