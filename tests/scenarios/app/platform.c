int platform_number(void)
{
    return 42;
}
