public static class Extra
{
    public static int Wind() => 3;
}
