// XML: the reader, both document models, XPath, schemas and the serializers.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Serialization;
using System.Xml;
using System.Xml.Linq;
using System.Xml.Schema;
using System.Xml.Serialization;
using System.Xml.XPath;

public class Save
{
    [XmlAttribute] public int Level { get; set; }
    public DayOfWeek Day;
    public List<string> Items { get; set; } = [];
}

static class Program
{
    const string Text = """<shop><item id="1" cost="2.5">Sword &amp; shield</item><!-- soon --><item id="x" cost="4"><![CDATA[<Bow>]]></item></shop>""";
    const string Schema = """
        <schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="shop"><complexType><sequence>
        <element name="item" maxOccurs="9"><complexType mixed="true"><attribute name="id" type="int"/><attribute name="cost" type="decimal"/></complexType></element>
        </sequence></complexType></element></schema>
        """;

    static void Main()
    {
        XDocument shop = XDocument.Parse(Text);
        Console.WriteLine(new XElement("names", shop.Descendants("item").Select(item => new XElement("name", item.Value))));
        Console.WriteLine(shop.XPathEvaluate("string(sum(//item/@cost))"));
        var document = new XmlDocument();
        document.LoadXml(Text);
        Console.WriteLine(document.SelectSingleNode("/shop/item[@cost > 3]")!.OuterXml);

        var schemas = new XmlSchemaSet();
        schemas.Add(null, XmlReader.Create(new StringReader(Schema)));
        shop.Validate(schemas, (_, problem) => Console.WriteLine(problem.Message));
        try { XDocument.Parse("<a><b></a>"); }
        catch (XmlException exception) { Console.WriteLine(exception.Message); }

        var save = new Save { Level = 3, Day = DayOfWeek.Monday, Items = ["key", "map"] };
        var serializer = new XmlSerializer(typeof(Save));
        var written = new StringWriter();
        serializer.Serialize(written, save);
        Console.WriteLine(written);
        Console.WriteLine(((Save)serializer.Deserialize(new StringReader(written.ToString()))!).Items[1]);

        var contract = new DataContractSerializer(typeof(Save));
        var stream = new MemoryStream();
        contract.WriteObject(stream, save);
        stream.Position = 0;
        Console.WriteLine($"{stream.Length} {((Save)contract.ReadObject(stream)!).Day}");
    }
}
