int identity(int value)
{
    return value;
}
