/* An app's standard streams lead nowhere, so messages go to logcat. */
#include "base/system.h"

#include <android/log.h>
#include <string.h>

enum {
    LONGEST_ENTRY = 1000 /* __android_log_print cuts off what does not fit in 1 KB. */
};

/* An entry for each line, so that a long stack trace comes out whole. */
void base_log_write(bool is_error, const char *message)
{
    for (size_t length; *message; message += length + (message[length] == '\n')) {
        length = strcspn(message, "\n");
        if (length > LONGEST_ENTRY) length = LONGEST_ENTRY;
        __android_log_print(is_error ? ANDROID_LOG_ERROR : ANDROID_LOG_WARN, "graft", "%.*s", (int)length,
                            message);
    }
}
