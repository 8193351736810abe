/* Stands in for the NDK's header, in which this function is inline below API 29. */
#ifndef ANDROID_API_LEVEL_H
#define ANDROID_API_LEVEL_H

static inline int android_get_device_api_level(void)
{
    return 24;
}

#endif
