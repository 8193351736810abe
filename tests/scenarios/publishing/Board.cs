// Ships with Rules, but without Library, which only one path would need.
System.Console.WriteLine(Rules.Roll(6));

[Rank(1)]
class Pawn : Piece
{
    static string Optional() => Library.Describe();
}
