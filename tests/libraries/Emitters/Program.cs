// Packages that make types and methods at run time. Runs the work that the argument names.
Action work = args[0] switch
{
    "mocks" => Mocks.Run,
    "containers" => Containers.Run,
    "mappers" => Mappers.Run,
    "serializers" => Serializers.Run,
    "databases" => Databases.Run,
    _ => throw new ArgumentException($"there is no work for {args[0]}"),
};
work();
