/* Stands in for the NDK's header, with only what Graft uses. */
#ifndef ANDROID_LOG_H
#define ANDROID_LOG_H

enum {
    ANDROID_LOG_WARN = 5,
    ANDROID_LOG_ERROR = 6,
};

int __android_log_print(int priority, const char *tag, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
