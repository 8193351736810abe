// SwapFields DLL (TYPE FIELD FIELD)...: in each type the two fields change places, and its IL follows them.
using System;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

byte[] image = File.ReadAllBytes(args[0]);
using var file = new PEReader(new MemoryStream((byte[])image.Clone()));
MetadataReader reader = file.GetMetadataReader();
int rowSize = reader.GetTableRowSize(TableIndex.Field);

foreach (string[] swap in args.Skip(1).Chunk(3))
{
    TypeDefinition type = reader.TypeDefinitions.Select(reader.GetTypeDefinition).Single(t => reader.GetString(t.Name) == swap[0]);
    int TokenOf(string name) =>
        MetadataTokens.GetToken(type.GetFields().Single(f => reader.GetString(reader.GetFieldDefinition(f).Name) == name));
    int first = TokenOf(swap[1]), second = TokenOf(swap[2]);

    byte[] saved = Row(first).ToArray();
    Row(second).CopyTo(Row(first));
    saved.CopyTo(Row(second));

    const byte LoadField = 0x7B, StoreField = 0x7D; // ldflda lies between them.
    for (int at = 1; at + sizeof(int) <= image.Length; at++)
    {
        if (image[at - 1] is < LoadField or > StoreField) continue;
        int token = BitConverter.ToInt32(image, at);
        if (token == first || token == second) BitConverter.TryWriteBytes(image.AsSpan(at), token == first ? second : first);
    }
}
File.WriteAllBytes(args[0], image);

Span<byte> Row(int token) => image.AsSpan(
    file.PEHeaders.MetadataStartOffset + reader.GetTableMetadataOffset(TableIndex.Field) + ((token & 0xFFFFFF) - 1) * rowSize, rowSize);
