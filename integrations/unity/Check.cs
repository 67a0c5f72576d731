// Each level's two-way distance to LOD0, over the poses that it is given, and the report of it.
namespace Muster
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;

    // A level's meshes as one, and what the check has found for it.
    class LevelMesh
    {
        public readonly List<int> Indices = new List<int>();
        public int Vertices, Bones, Influences;
        public double RestMm, MaxMm, SquaredSum;
        public long SkinningWork, Samples;
        public string WorstClip = "-";
        public float WorstTime;

        public double RmsMm => Samples > 0 ? Math.Sqrt(SquaredSum / Samples) : 0;

        public void Add(int vertexCount, int[] indices, int influences)
        {
            Indices.AddRange(indices.Select(index => index + Vertices));
            Vertices += vertexCount;
            Influences = Math.Max(Influences, influences);
            SkinningWork += (long)vertexCount * influences;
        }
    }

    class Check
    {
        const int VertexStride = 4;

        public readonly LevelMesh[] Levels;
        public int Poses;
        readonly int[][] probes; // a quarter of the vertices that triangles use
        Surface[] surfaces;

        public Check(LevelMesh[] levels)
        {
            Levels = levels;
            probes = levels.Select(level => level.Indices.Distinct().OrderBy(vertex => vertex)
                                                 .Where((vertex, i) => i % VertexStride == 0).ToArray()).ToArray();
        }

        // Comes first. `posed` has each level's vertices, in metres.
        public void AddRest(Point[][] posed)
        {
            surfaces = Levels.Select((level, i) => new Surface(level.Indices.ToArray(), posed[i])).ToArray();
            for (int i = 1; i < Levels.Length; i++)
            {
                Levels[i].RestMm = DistancesMm(posed, i).DefaultIfEmpty().Max();
            }
        }

        public void AddPose(string clip, float time, Point[][] posed)
        {
            Poses++;
            for (int i = 0; i < Levels.Length; i++)
            {
                surfaces[i].Move(posed[i]);
            }
            for (int i = 1; i < Levels.Length; i++)
            {
                LevelMesh level = Levels[i];
                foreach (double distance in DistancesMm(posed, i))
                {
                    level.Samples++;
                    level.SquaredSum += distance * distance;
                    if (distance > level.MaxMm)
                    {
                        level.MaxMm = distance;
                        level.WorstClip = clip;
                        level.WorstTime = time;
                    }
                }
            }
        }

        IEnumerable<double> DistancesMm(Point[][] posed, int level)
        {
            var there = probes[0].Select(vertex => 1000.0 * surfaces[level].Distance(posed[0][vertex]));
            var back = probes[level].Select(vertex => 1000.0 * surfaces[0].Distance(posed[level][vertex]));
            return there.Concat(back);
        }
    }

    static class Report
    {
        // The check samples less than Muster does, so it should find less. Import rounds a little.
        const double AllowedRatio = 1.25, AllowedMm = 0.5;

        // Without what the Console would take for markup or a new line.
        public static string Plain(string text)
        {
            return new string(text.Select(letter => char.IsControl(letter) || letter == '<' ? '?' : letter).ToArray());
        }

        public static string Write(string modelName, Chain chain, Check check)
        {
            var text = new StringBuilder();
            text.Append("Muster: Unity's check of " + Plain(modelName) + ", in " + check.Poses + " poses.\n");
            text.Append("Each pair is Unity's figure, then Muster's. Errors are in mm.\n");
            AddRow(text, "Level", "Triangles", "Bones", "Influences", "Skinning work", "Max", "RMS", "At rest", "Worst pose");
            for (int i = 0; i < chain.Levels.Length; i++)
            {
                Level ours = chain.Levels[i];
                LevelMesh found = check.Levels[i];
                AddRow(text, "LOD" + i, Pair(found.Indices.Count / 3, ours.Triangles, "0"), Pair(found.Bones, ours.Bones, "0"),
                       Pair(found.Influences, ours.Influences, "0"),
                       Pair(found.SkinningWork, ours.SkinningWork, "0"),
                       Pair(found.MaxMm, ours.MaxMm, "0.00"), Pair(found.RmsMm, ours.RmsMm, "0.00"),
                       Pair(found.RestMm, ours.RestMm, "0.00"),
                       found.MaxMm > 0 ? Plain(found.WorstClip) + " at " + Number(found.WorstTime, "0.00") + " s" : "-");
            }
            for (int i = 1; i < chain.Levels.Length; i++)
            {
                if (chain.Levels[i].IsOverVisible)
                {
                    text.Append("LOD" + i + " leaves out what no view sees, which Unity's errors count and Muster's do not.\n");
                }
                else if (check.Levels[i].MaxMm > chain.Levels[i].MaxMm * AllowedRatio + AllowedMm)
                {
                    text.Append("LOD" + i + " is further off in Unity. Turn Mesh Compression off, and give " +
                                "Muster every clip that the model plays.\n");
                }
            }
            return text.ToString();
        }

        // `limit` is the bones per vertex of one of the project's quality levels. Empty if it caps no level.
        public static string SkinWeightCap(Chain chain, string quality, int limit)
        {
            string[] capped = chain.Levels.Select((level, i) => level.Influences > limit ? "LOD" + i : null)
                                          .Where(name => name != null).ToArray();
            return capped.Length == 0 ? "" :
                "The quality level '" + Plain(quality) + "' caps " + string.Join(", ", capped) + " at " + limit +
                " per vertex. Raise Skin Weights in Project Settings > Quality, or build with fewer influences.\n";
        }

        static string Number(double value, string format) =>
            value.ToString(format, System.Globalization.CultureInfo.InvariantCulture);

        static string Pair(double found, double ours, string format) => Number(found, format) + " / " + Number(ours, format);

        static void AddRow(StringBuilder text, params string[] cells)
        {
            var figures = cells.Skip(1).Take(cells.Length - 2).Select(cell => cell.PadLeft(17));
            text.Append(cells[0].PadRight(5) + string.Concat(figures) + "  " + cells.Last() + "\n");
        }
    }
}
