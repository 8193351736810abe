/* The generated C has a table of files, which must not be taken for this. */
int files(void)
{
    return 3;
}

int play(void)
{
    return 440;
}
