#ifndef GRAFT_BASE_OS_POSIX_TEMPORARY_H
#define GRAFT_BASE_OS_POSIX_TEMPORARY_H

/* The folder for temporary files that other processes find too. */
const char *base_os_shared_temporary_directory(void);

#endif
