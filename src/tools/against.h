/* graft check --against: whether an update will work in a published folder. */
#ifndef GRAFT_CLI_AGAINST_H
#define GRAFT_CLI_AGAINST_H

/* Prints what it finds, and returns the exit status. */
int cli_check_against(const char *directory, int count, char **paths);

#endif
