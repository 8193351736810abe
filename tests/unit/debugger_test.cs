public static class Rules
{
    public static int Divide(int dividend, int divisor) => dividend / divisor;
}
