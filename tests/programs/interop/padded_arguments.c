/* Tens count the integer registers that came before the two marks, and units the float ones. */
int count_registers(long long a, long long b, long long c, double x, double y, double z)
{
    (void)c;
    (void)z;
    return (a == 0x123456789 ? 0 : b == 0x123456789 ? 10 : 20) + (x == 1234.5 ? 0 : y == 1234.5 ? 1 : 2);
}
