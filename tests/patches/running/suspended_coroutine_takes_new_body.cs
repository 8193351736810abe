// A coroutine whose yields and variables are as they were resumes in its edited body.
using System.Collections.Generic;

IEnumerator<string> patrol = Guard.Patrol();
patrol.MoveNext();
Test.Patch(args[0]);
patrol.MoveNext();
Test.Expect("runs to post 1", () => patrol.Current);

static class Guard
{
    public static IEnumerator<string> Patrol()
    {
        for (int post = 0; ; post++)
#if V2
            yield return $"runs to post {post}";
#else
            yield return $"walks to post {post}";
#endif
    }
}
