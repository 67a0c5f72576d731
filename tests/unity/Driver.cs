// Runs the script's plain C# from the command line, with OBJ files in place of Unity's baked meshes.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Muster;

static class Driver
{
    static float Number(string text) => float.Parse(text, CultureInfo.InvariantCulture);

    static string[][] Rows(string path, string kind) =>
        File.ReadLines(path).Select(line => line.Split(' ')).Where(row => row[0] == kind).ToArray();

    static Point[] Vertices(string path) =>
        Rows(path, "v").Select(row => new Point(Number(row[1]), Number(row[2]), Number(row[3]))).ToArray();

    static LevelMesh Describe(string path, Level level)
    {
        var mesh = new LevelMesh();
        var corners = Rows(path, "f").SelectMany(row => row.Skip(1));
        mesh.Add(Vertices(path).Length, corners.Select(corner => int.Parse(corner.Split('/')[0]) - 1).ToArray(),
                 level.Influences);
        return mesh;
    }

    // The files are <pose>.<level>.obj, and the first pose is the rest.
    static void Measure(string json, string[] poses)
    {
        Chain chain = Chain.Read(json);
        Func<string, Point[][]> load = pose => chain.Levels.Select((_, i) => Vertices($"{pose}.{i}.obj")).ToArray();
        var check = new Check(chain.Levels.Select((level, i) => Describe($"{poses[0]}.{i}.obj", level)).ToArray());
        check.AddRest(load(poses[0]));
        foreach (string pose in poses.Skip(1))
        {
            check.AddPose("<b>" + Path.GetFileName(pose), 0.5f, load(pose));
        }
        Console.Write(Report.Write("model.fbx", chain, check));
    }

    static void PrintChain(string json, string[] names)
    {
        Chain chain = Chain.Read(json);
        var numbers = new[] { chain.ReferenceSize, chain.ReferencePoint.Y }
            .Concat(chain.Levels.SelectMany(level => new[] { level.ScreenHeight, level.SkinQuality }))
            .Concat(names.Select(name => (double)chain.LevelOf(name)));
        Console.WriteLine(string.Join(" ", numbers.Select(number => number.ToString(CultureInfo.InvariantCulture))));
    }

    // Each line of a file stands for a clip in it.
    static void PrintTakes(string model)
    {
        var found = from path in Takes.Files(model)
                    from name in File.ReadLines(path)
                    select new Take<string> { File = path, IsOwn = path == model, Name = name, Length = 2 };
        foreach (Take<string> take in Takes.Choose(found))
        {
            Console.WriteLine(take.Name + ":" + Takes.Times(take.Length).Distinct().Count());
        }
    }

    static int Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = new CultureInfo("de-DE"); // with a decimal comma
        string[] rest = arguments.Skip(2).ToArray();
        try
        {
            switch (arguments[0])
            {
                case "measure": Measure(arguments[1], rest); break;
                case "chain": PrintChain(arguments[1], rest); break;
                case "cap": Console.Write(Report.SkinWeightCap(Chain.Read(arguments[1]), rest[0], int.Parse(rest[1]))); break;
                case "baked": Console.Write(string.Join(" ", Chain.Read(arguments[1]).Levels.Select(level => level.IsBaked))); break;
                case "takes": PrintTakes(arguments[1]); break;
            }
            return 0;
        }
        catch (InvalidDataException fault)
        {
            Console.WriteLine(fault.Message);
            return 3;
        }
    }
}
