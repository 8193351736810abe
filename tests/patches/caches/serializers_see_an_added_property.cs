// Each had learned the class by reflection, and has no MetadataUpdateHandler.
// interpreted: only
using System;
using System.ComponentModel.DataAnnotations;
using System.IO;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml.Serialization;

Test.Expect("False False False True", Probe);
Test.Patch(args[0]);
Test.Expect("True True True False", Probe);
Test.ExpectReported(Graft.PatchOutcome.WentIn, "Save.Gold", "Save.Level");

static bool HasGold(Action<Stream, object> write)
{
    var stream = new MemoryStream();
    write(stream, new Save());
    return Encoding.UTF8.GetString(stream.ToArray()).Contains("Gold");
}

static object Probe()
{
    var save = new Save();
    return $"{HasGold(new DataContractSerializer(typeof(Save)).WriteObject)} {HasGold(new DataContractJsonSerializer(typeof(Save)).WriteObject)} " +
        $"{HasGold(new XmlSerializer(typeof(Save)).Serialize)} {Validator.TryValidateObject(save, new(save), null, true)}";
}

public class Save
{
#if V2
    [Range(1, 9)] public int Level { get; set; }
    public int Gold { get; set; }
#else
    [Range(0, 9)] public int Level { get; set; }
#endif
}
