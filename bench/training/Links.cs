using System;

/// <summary>A balanced tree, a trie and a linked cache, of small objects.</summary>
internal static class Links
{
    private static int Main(string[] args) => Harness.Run("Links", args, 25, Run);

    private sealed class Branch(int key)
    {
        public readonly int Key = key;
        public int Height = 1;
        public Branch Left, Right;
    }

    private static int Height(Branch branch) => branch?.Height ?? 0;

    private static Branch Measure(Branch branch)
    {
        branch.Height = 1 + Math.Max(Height(branch.Left), Height(branch.Right));
        return branch;
    }

    private static Branch Insert(Branch branch, int key)
    {
        if (branch == null)
            return new Branch(key);
        if (key < branch.Key)
            branch.Left = Insert(branch.Left, key);
        else if (key > branch.Key)
            branch.Right = Insert(branch.Right, key);
        Branch top = branch;
        int lean = Height(branch.Left) - Height(branch.Right);
        if (lean > 1)
            (top, branch.Left, top.Right) = (top = branch.Left, top.Right, branch);
        else if (lean < -1)
            (top, branch.Right, top.Left) = (top = branch.Right, top.Left, branch);
        Measure(branch);
        return Measure(top);
    }

    private static bool Contains(Branch branch, int key)
    {
        while (branch != null && branch.Key != key)
            branch = key < branch.Key ? branch.Left : branch.Right;
        return branch != null;
    }

    private sealed class Trie
    {
        public Trie[] Next;
        public int Count;
    }

    private sealed class Link
    {
        public Link Previous, Next;
        public long Uses;
    }

    private static void MoveToFront(Link head, Link link)
    {
        if (link.Next != null)
        {
            link.Previous.Next = link.Next;
            link.Next.Previous = link.Previous;
        }
        link.Next = head.Next;
        link.Previous = head;
        head.Next = head.Next.Previous = link;
        link.Uses++;
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(10);
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            Branch root = null;
            var trie = new Trie();
            Link head = new Link();
            head.Next = head.Previous = head;
            var links = new Link[64];
            for (int i = 0; i < 3000; i++)
            {
                int key = rng.Next(10000);
                root = Insert(root, key);
                sum += Contains(root, rng.Next(10000)) ? 1 : 0;
                Trie at = trie;
                for (int rest = key; rest > 0; rest /= 10)
                    at = (at.Next ??= new Trie[10])[rest % 10] ??= new Trie();
                sum += ++at.Count;
                MoveToFront(head, links[key & 63] ??= new Link());
                for (Link link = head.Next; link != head && link.Uses > 40; link = link.Next)
                    sum += link.Uses;
            }
        }
        return sum;
    }
}
