# Writes OUTPUT, which defines aot_framework_profile as the text of the one file in SOURCES.

file(READ ${SOURCES} text)
string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "\n" "\\n\"\n\"" text "${text}")
file(WRITE ${OUTPUT} "#include \"aot/profile/profile.h\"\n\nconst char aot_framework_profile[] = \"${text}\";\n"
                     "const size_t aot_framework_profile_size = sizeof aot_framework_profile - 1;\n")
