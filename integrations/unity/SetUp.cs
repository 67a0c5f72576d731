// Muster's set-up script for Unity 2020.2 and later: Tools > Muster > Set Up Selected Model.
// Keep ONE copy in your project, in a folder named Editor. A second copy will not compile.
namespace Muster
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using UnityEditor;
    using UnityEditor.SceneManagement;
    using UnityEngine;

    public static class SetUp
    {
        const string MenuPath = "Tools/Muster/Set Up Selected Model";

        [MenuItem(MenuPath, true)]
        static bool ModelIsSelected()
        {
            return AssetImporter.GetAtPath(AssetDatabase.GetAssetPath(Selection.activeObject)) is ModelImporter;
        }

        [MenuItem(MenuPath)]
        static void SetUpSelected()
        {
            string path = AssetDatabase.GetAssetPath(Selection.activeObject);
            try
            {
                Run(path);
            }
            catch (InvalidDataException fault)
            {
                Debug.LogError("Muster: " + Report.Plain(path + ": " + fault.Message));
            }
        }

        // Also for build scripts. Throws InvalidDataException if the files do not belong together.
        public static void Run(string modelPath)
        {
            string stem = Path.ChangeExtension(modelPath, null);
            Chain chain = Chain.Read(stem + ".lod.json");
            var importer = (ModelImporter)AssetImporter.GetAtPath(modelPath);
            AllowInfluences(importer, Math.Max(4, chain.Levels.Max(level => level.Influences)));
            if (chain.Levels.Any(level => level.IsBaked))
            {
                ExtractTextures(importer, stem + "_Textures");
            }
            var model = new Model(modelPath, importer, chain);
            SavePrefab(model, stem + "_LODGroup.prefab");

            string report = UnityCheck.Run(model, AssetDatabase.LoadAssetAtPath<GameObject>(stem + "_LODGroup.prefab"));
            if (report == null)
            {
                Debug.LogWarning("Muster: the prefab is ready, and the check was cancelled.");
                return;
            }
            File.WriteAllText(stem + "_check.txt", report);
            AssetDatabase.ImportAsset(stem + "_check.txt");
            Debug.Log(report);
        }

        static void AllowInfluences(ModelImporter importer, int needed)
        {
            bool custom = importer.skinWeights == ModelImporterSkinWeights.Custom;
            if ((custom ? importer.maxBonesPerVertex : 4) < needed)
            {
                importer.skinWeights = ModelImporterSkinWeights.Custom;
                importer.maxBonesPerVertex = needed;
                importer.SaveAndReimport();
            }
        }

        // Unity shows no embedded texture until it is extracted. A baked one suits only the build that made it, so the
        // last build's go first. Their .meta files stay, and with them the user's import settings.
        static void ExtractTextures(ModelImporter importer, string folder)
        {
            Directory.CreateDirectory(folder);
            foreach (string path in BakedTextures(folder, "*"))
            {
                File.Delete(path);
            }
            importer.ExtractTextures(folder);
            AssetDatabase.Refresh();
            foreach (string path in BakedTextures(folder, "*_Normal_*"))
            {
                var texture = AssetImporter.GetAtPath(path.Replace('\\', '/')) as TextureImporter;
                if (texture != null && texture.textureType != TextureImporterType.NormalMap)
                {
                    texture.textureType = TextureImporterType.NormalMap;
                    texture.SaveAndReimport();
                }
            }
            importer.SaveAndReimport();
        }

        static string[] BakedTextures(string folder, string ending) => Directory.GetFiles(folder, "*_Baked_LOD" + ending + ".png");

        // An existing prefab is opened and changed in place, which keeps the user's edits.
        static void SavePrefab(Model model, string path)
        {
            if (File.Exists(path))
            {
                GameObject contents = PrefabUtility.LoadPrefabContents(path);
                try
                {
                    ConfigureAndSave(model, contents, path);
                }
                finally
                {
                    PrefabUtility.UnloadPrefabContents(contents);
                }
                return;
            }
            Model.WithInstance(model.Asset, instance => ConfigureAndSave(model, instance, path));
        }

        static void ConfigureAndSave(Model model, GameObject root, string path)
        {
            List<Renderer>[] levels = model.RenderersByLevel(root);
            var ours = new HashSet<Renderer>(levels.SelectMany(level => level));
            LODGroup group = OnlyGroup(root, ours);
            LOD[] before = group.GetLODs();
            var lods = new LOD[levels.Length];
            for (int i = 0; i < lods.Length; i++)
            {
                LOD earlier = i < before.Length ? before[i] : new LOD(0, new Renderer[0]);
                var added = earlier.renderers.Where(renderer => renderer != null && !ours.Contains(renderer));
                lods[i] = new LOD((float)model.Chain.Levels[i].ScreenHeight, levels[i].Concat(added).ToArray());
                lods[i].fadeTransitionWidth = earlier.fadeTransitionWidth;
            }
            group.SetLODs(lods);
            model.SetQualities(levels);
            model.SetReference(group); // after SetLODs, which works out its own
            foreach (Component changed in ours.Concat<Component>(new[] { group }).Where(PrefabUtility.IsPartOfPrefabInstance))
            {
                PrefabUtility.RecordPrefabInstancePropertyModifications(changed); // or a variant loses the change
            }
            bool saved;
            PrefabUtility.SaveAsPrefabAsset(root, path, out saved);
            if (!saved)
            {
                throw new InvalidDataException("cannot save " + path + "; check that it is writable");
            }
        }

        // The importer makes groups of its own from the _LOD names. That of an attached prop stays.
        static LODGroup OnlyGroup(GameObject root, HashSet<Renderer> ours)
        {
            foreach (LODGroup group in root.GetComponentsInChildren<LODGroup>(true))
            {
                if (group.gameObject != root && group.GetLODs().Any(lod => lod.renderers.Any(ours.Contains)))
                {
                    UnityEngine.Object.DestroyImmediate(group);
                }
            }
            LODGroup own = root.GetComponent<LODGroup>();
            return own != null ? own : root.AddComponent<LODGroup>();
        }
    }

    // An imported model, with the chain that Muster built for it.
    class Model
    {
        public readonly string AssetPath;
        public readonly Chain Chain;
        public readonly float UnitsPerMetre;
        public readonly GameObject Asset;

        public Model(string path, ModelImporter importer, Chain chain)
        {
            AssetPath = path;
            Chain = chain;
            UnitsPerMetre = importer.globalScale * (importer.useFileScale ? 1 : 100);
            Asset = AssetDatabase.LoadAssetAtPath<GameObject>(path);
        }

        // The instance lives in a scene of its own, so the user's scenes stay unchanged.
        public static void WithInstance(GameObject asset, Action<GameObject> work)
        {
            var scene = EditorSceneManager.NewPreviewScene();
            try
            {
                work((GameObject)PrefabUtility.InstantiatePrefab(asset, scene));
            }
            finally
            {
                EditorSceneManager.ClosePreviewScene(scene);
            }
        }

        public static Mesh MeshOf(Renderer renderer)
        {
            var skinned = renderer as SkinnedMeshRenderer;
            if (skinned != null)
            {
                return skinned.sharedMesh;
            }
            MeshFilter filter = renderer.GetComponent<MeshFilter>();
            return filter != null ? filter.sharedMesh : null;
        }

        // Only those that draw this model's meshes: the user may have attached others.
        public List<Renderer>[] RenderersByLevel(GameObject root)
        {
            List<Renderer>[] levels = Chain.Levels.Select(level => new List<Renderer>()).ToArray();
            foreach (Renderer renderer in root.GetComponentsInChildren<Renderer>(true))
            {
                Mesh mesh = MeshOf(renderer);
                if (mesh != null && AssetDatabase.GetAssetPath(mesh) == AssetPath)
                {
                    levels[Chain.LevelOf(mesh.name, renderer.name)].Add(renderer);
                }
            }
            int empty = Array.FindIndex(levels, level => level.Count == 0);
            if (empty >= 0)
            {
                throw new InvalidDataException("no mesh is named _LOD" + empty + Chain.Cure);
            }
            return levels;
        }

        public void SetQualities(List<Renderer>[] levels)
        {
            for (int i = 0; i < levels.Length; i++)
            {
                foreach (SkinnedMeshRenderer renderer in levels[i].OfType<SkinnedMeshRenderer>())
                {
                    renderer.quality = (SkinQuality)Chain.Levels[i].SkinQuality;
                }
            }
        }

        // Unity mirrors X on import, and a file's only top node becomes the root with its transform.
        public void SetReference(LODGroup group)
        {
            Point point = Chain.ReferencePoint * UnitsPerMetre;
            Vector3 scale = Asset.transform.lossyScale;
            float largest = Math.Max(Math.Abs(scale.x), Math.Max(Math.Abs(scale.y), Math.Abs(scale.z)));
            group.localReferencePoint = Asset.transform.InverseTransformPoint(new Vector3(-point.X, point.Y, point.Z));
            group.size = (float)Chain.ReferenceSize * UnitsPerMetre / largest;
        }
    }
}
