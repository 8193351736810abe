// Runs the work for the one package that the argument names.
Action work = args[0] switch
{
    "json" => JsonWork.Run,
    "protobuf" => ProtobufWork.Run,
    "messagepack" => MessagePackWork.Run,
    "yaml" => YamlWork.Run,
    "jint" => JintWork.Run,
    _ => throw new ArgumentException($"there is no work for {args[0]}"),
};
work();
