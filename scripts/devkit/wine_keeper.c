/* Keeps wine's services and its desktop running until its input ends. They take seconds to start, and one
 * that a test started would hold that test's pipes open. */
#include <stdio.h>
#include <windows.h>

int main(void)
{
    GetDesktopWindow();
    /* The registry's value would win over that of a test's environment. */
    RegDeleteKeyValueA(HKEY_CURRENT_USER, "Volatile Environment", "LOCALAPPDATA");
    puts("ready");
    fflush(stdout);
    return getchar() != EOF;
}
