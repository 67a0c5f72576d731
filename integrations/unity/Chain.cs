// Muster's <name>.lod.json. Plain C#, like the sections that follow: nothing here calls Unity.
namespace Muster
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using System.Text.RegularExpressions;

    class Level
    {
        public int Triangles, Bones, Influences;
        public double SkinningWork, MaxMm, RmsMm, RestMm, ScreenHeight;
        public bool IsBaked;       // it is one mesh, with textures of its own
        public bool IsOverVisible; // Muster measured only the surfaces that can be seen

        // The value of Unity's SkinQuality that cuts no weight. Above four there is only Auto.
        public int SkinQuality
        {
            get { return Influences <= 2 ? Math.Max(Influences, 1) : Influences <= 4 ? 4 : 0; }
        }
    }

    class Chain
    {
        public const string Cure = "; build the model again with 'muster lod --for unity', and copy both its files";

        public Level[] Levels;
        public double ReferenceSize;
        public Point ReferencePoint;

        public static Chain Read(string path)
        {
            if (!File.Exists(path))
            {
                throw new InvalidDataException(Path.GetFileName(path) + " is missing" + Cure);
            }
            try
            {
                return FromJson(Json.Parse(File.ReadAllText(path)));
            }
            catch (FormatException fault)
            {
                throw new InvalidDataException(Path.GetFileName(path) + ": " + fault.Message + Cure);
            }
        }

        // The level in the first of the names that ends in _LOD<n>.
        public int LevelOf(params string[] names)
        {
            Match match = names.Select(name => Regex.Match(name, @"_LOD([0-9]{1,2})( [0-9]+)?$"))
                               .FirstOrDefault(each => each.Success);
            int level = match != null ? int.Parse(match.Groups[1].Value) : Levels.Length == 1 ? 0 : -1;
            if (level < 0 || level >= Levels.Length)
            {
                throw new InvalidDataException("'" + names[0] + "' is in none of the " + Levels.Length + " levels" + Cure);
            }
            return level;
        }

        static Chain FromJson(object json)
        {
            if (Field<double>(json, "version") != 1)
            {
                throw new FormatException("its version is not this script's, so update the script too");
            }
            float[] point = Field<List<object>>(json, "reference_point_m").OfType<double>().Select(x => (float)x).ToArray();
            Level[] levels = Field<List<object>>(json, "levels").Select(LevelFromJson).ToArray();
            if (point.Length != 3 || levels.Length == 0)
            {
                throw new FormatException("it has no levels or no reference point");
            }
            return new Chain
            {
                Levels = levels,
                ReferenceSize = Field<double>(json, "reference_size_m"),
                ReferencePoint = new Point(point[0], point[1], point[2]),
            };
        }

        static Level LevelFromJson(object json)
        {
            return new Level
            {
                Triangles = (int)Field<double>(json, "triangles"),
                Bones = (int)Field<double>(json, "bones"),
                Influences = (int)Field<double>(json, "influences"),
                SkinningWork = Field<double>(json, "skinning_work"),
                MaxMm = Field<double>(json, "all_frames_max_mm"),
                RmsMm = Field<double>(json, "motion_rms_mm"),
                RestMm = Field<double>(json, "rest_max_mm"),
                ScreenHeight = Field<double>(json, "screen_height"),
                IsBaked = Has(json, "form", "merged") || Has(json, "form", "shell"),
                IsOverVisible = Has(json, "measured_over", "visible"),
            };
        }

        // For keys that older files lack.
        static bool Has(object json, string key, string text)
        {
            object value;
            return ((Dictionary<string, object>)json).TryGetValue(key, out value) && text.Equals(value);
        }

        static T Field<T>(object json, string key)
        {
            var members = json as Dictionary<string, object>;
            object value;
            if (members == null || !members.TryGetValue(key, out value) || !(value is T))
            {
                throw new FormatException("'" + key + "' is missing or of the wrong kind");
            }
            return (T)value;
        }
    }
}
