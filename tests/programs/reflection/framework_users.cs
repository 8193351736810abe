// Parts of the framework that live on reflection, used from several threads that race to fill its caches.
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Data;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Threading;
using System.Xml.Serialization;

public enum Rank { [Description("new here")] Recruit, Captain }

[DataContract, KnownType(typeof(Officer)), XmlInclude(typeof(Officer)), JsonDerivedType(typeof(Officer), "officer")]
public class Soldier
{
    [DataMember, Required, StringLength(4)] public string Name { get; set; }
    [DataMember, Range(1, 99), DefaultValue(20)] public int? Age { get; set; }
    [DataMember, XmlAttribute] public Rank Rank { get; set; }
}

[DataContract]
public class Officer : Soldier
{
    [DataMember] public List<Soldier> Squad { get; set; } = [];
}

public readonly record struct Order<T>(T Target, [property: JsonPropertyName("at")] TimeSpan Time);

static class Program
{
    static Soldier Sample() => new Officer { Name = "Imre the Tall", Age = 140, Rank = Rank.Captain, Squad = [new() { Name = "Bo" }] };

    static string RoundTrip(Action<Stream, object> write, Func<Stream, object> read)
    {
        MemoryStream first = new(), second = new();
        write(first, Sample());
        write(second, read(new MemoryStream(first.ToArray())));
        return Encoding.UTF8.GetString(second.ToArray());
    }

    static string Contract(XmlObjectSerializer serializer) => RoundTrip(serializer.WriteObject, serializer.ReadObject);

    static string Xml()
    {
        var serializer = new XmlSerializer(typeof(Soldier));
        return RoundTrip(serializer.Serialize, serializer.Deserialize);
    }

    static string Json()
    {
        string text = JsonSerializer.Serialize(new Order<Soldier>(Sample(), TimeSpan.FromMinutes(3)));
        return JsonSerializer.Serialize(JsonSerializer.Deserialize<Order<Soldier>>(text));
    }

    static string Validation()
    {
        Soldier soldier = Sample();
        List<ValidationResult> results = [];
        Validator.TryValidateObject(soldier, new ValidationContext(soldier), results, validateAllProperties: true);
        return string.Join(" ", results);
    }

    static string Descriptors()
    {
        Soldier soldier = Sample();
        PropertyDescriptor age = TypeDescriptor.GetProperties(soldier)["Age"];
        age.ResetValue(soldier);
        return $"{soldier.Age} {age.Converter.ConvertFromInvariantString("31")} {TypeDescriptor.GetConverter(typeof(Rank)).ConvertFrom("captain")}";
    }

    static string Table()
    {
        var table = new DataTable { Columns = { { "pay", typeof(decimal) }, { "twice", typeof(decimal), "pay * 2" } }, Rows = { { 1.5m }, { 4m } } };
        return $"{table.Compute("sum(twice)", "pay > 0")} {table.AsEnumerable().Max(row => row.Field<decimal>("pay"))}";
    }

    static string Instances()
    {
        IEnumerable<Type> primitives = typeof(int).Assembly.GetExportedTypes().Where(type => type.IsPrimitive);
        return string.Join(" ", primitives.Select(type =>
            Expression.Lambda<Func<string>>(Expression.Call(Expression.New(typeof(Order<>).MakeGenericType(type)), "ToString", null)).Compile()().Length));
    }

    static void Main()
    {
        Func<string>[] jobs =
        [
            () => Contract(new DataContractSerializer(typeof(Soldier))), () => Contract(new DataContractJsonSerializer(typeof(Soldier))),
            Xml, Json, Validation, Descriptors, Table, Instances,
        ];
        string[] reports = new string[4];
        using var start = new Barrier(reports.Length);
        Thread[] threads = [.. reports.Select((_, i) => new Thread(() => reports[i] = string.Join("\n", jobs.Select(job =>
        {
            start.SignalAndWait();
            return job();
        }))))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        foreach (string report in reports.Distinct()) Console.WriteLine(report);
    }
}
