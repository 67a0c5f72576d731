// Poses the saved prefab with Unity's own animation and skinning, and hands the meshes to Check.
namespace Muster
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using UnityEditor;
    using UnityEngine;

    static class UnityCheck
    {
        // The report, or null if the user cancelled.
        public static string Run(Model model, GameObject prefab)
        {
            CheckSettings(model, prefab);
            string caps = FindSkinWeightCaps(model.Chain);
            List<Take<AnimationClip>> takes = Takes.Choose(FindTakes(model.AssetPath));
            Check check = null;
            SkinWeights usual = QualitySettings.skinWeights;
            QualitySettings.skinWeights = SkinWeights.Unlimited;
            try
            {
                Model.WithInstance(prefab, root => check = Start(model, root));
                for (int i = 0; i < takes.Count; i++)
                {
                    if (EditorUtility.DisplayCancelableProgressBar("Muster", takes[i].Name, (float)i / takes.Count))
                    {
                        return null;
                    }
                    // A fresh instance, or bones that this clip leaves alone would keep the last one's pose.
                    Model.WithInstance(prefab, root => AddTake(model, root, takes[i], check));
                }
            }
            finally
            {
                QualitySettings.skinWeights = usual;
                EditorUtility.ClearProgressBar();
            }
            return Report.Write(Path.GetFileName(model.AssetPath), model.Chain, check) + caps;
        }

        // What a scene gets is what was saved, and not what the set-up meant to save.
        static void CheckSettings(Model model, GameObject prefab)
        {
            LODGroup group = prefab != null ? prefab.GetComponent<LODGroup>() : null;
            LOD[] lods = group != null ? group.GetLODs() : new LOD[0];
            bool isWhole = lods.Length == model.Chain.Levels.Length;
            List<Renderer>[] levels = isWhole ? model.RenderersByLevel(prefab) : null;
            for (int i = 0; isWhole && i < lods.Length; i++)
            {
                Level level = model.Chain.Levels[i];
                isWhole = Math.Abs(lods[i].screenRelativeTransitionHeight - level.ScreenHeight) < 1e-5 &&
                          levels[i].All(lods[i].renderers.Contains) &&
                          levels[i].OfType<SkinnedMeshRenderer>().All(each => (int)each.quality == level.SkinQuality);
            }
            if (!isWhole)
            {
                throw new InvalidDataException("the saved prefab lacks Muster's levels; delete it, and set up again");
            }
        }

        static string FindSkinWeightCaps(Chain chain)
        {
            int current = QualitySettings.GetQualityLevel();
            try
            {
                return string.Concat(QualitySettings.names.Select((name, i) =>
                {
                    QualitySettings.SetQualityLevel(i, false);
                    return Report.SkinWeightCap(chain, name, (int)QualitySettings.skinWeights);
                }));
            }
            finally
            {
                QualitySettings.SetQualityLevel(current, false);
            }
        }

        static IEnumerable<Take<AnimationClip>> FindTakes(string modelPath)
        {
            return from path in Takes.Files(modelPath)
                   from clip in AssetDatabase.LoadAllAssetRepresentationsAtPath(path).OfType<AnimationClip>()
                   select new Take<AnimationClip>
                   {
                       File = path, IsOwn = path == modelPath, Name = clip.name, Length = clip.length, Clip = clip
                   };
        }

        static List<Renderer>[] Prepare(Model model, GameObject root)
        {
            Animator animator = root.GetComponent<Animator>();
            if (animator != null && !animator.hasTransformHierarchy)
            {
                PrefabUtility.UnpackPrefabInstance(root, PrefabUnpackMode.Completely, InteractionMode.AutomatedAction);
                AnimatorUtility.DeoptimizeTransformHierarchy(root);
            }
            return model.RenderersByLevel(root);
        }

        static Check Start(Model model, GameObject root)
        {
            List<Renderer>[] levels = Prepare(model, root);
            var check = new Check(levels.Select(Describe).ToArray());
            check.AddRest(Bake(model, levels));
            return check;
        }

        static void AddTake(Model model, GameObject root, Take<AnimationClip> take, Check check)
        {
            List<Renderer>[] levels = Prepare(model, root);
            foreach (float time in Takes.Times(take.Length))
            {
                take.Clip.SampleAnimation(root, time);
                check.AddPose(take.Name, time, Bake(model, levels));
            }
        }

        static LevelMesh Describe(List<Renderer> renderers)
        {
            var level = new LevelMesh();
            var bones = new HashSet<Transform>();
            foreach (Renderer renderer in renderers)
            {
                Mesh mesh = Model.MeshOf(renderer);
                var skinned = renderer as SkinnedMeshRenderer;
                Transform[] joints = skinned != null ? skinned.bones : new Transform[0];
                int influences = 1;
                if (joints.Length == 0)
                {
                    bones.Add(renderer.transform.parent); // a rigid mesh follows one node
                }
                else
                {
                    bones.UnionWith(mesh.GetAllBoneWeights().ToArray().Select(weight => joints[weight.boneIndex]));
                    influences = mesh.GetBonesPerVertex().ToArray().DefaultIfEmpty().Max();
                }
                level.Add(mesh.vertexCount, mesh.triangles, influences);
            }
            level.Bones = bones.Count;
            return level;
        }

        static Point[][] Bake(Model model, List<Renderer>[] levels)
        {
            return levels.Select(level => level.SelectMany(renderer => Bake(model, renderer)).ToArray()).ToArray();
        }

        // In the world, in metres.
        static IEnumerable<Point> Bake(Model model, Renderer renderer)
        {
            Matrix4x4 toWorld = renderer.transform.localToWorldMatrix;
            return LocalVertices(renderer)
                .Select(vertex => toWorld.MultiplyPoint3x4(vertex))
                .Select(vertex => new Point(vertex.x, vertex.y, vertex.z) * (1 / model.UnitsPerMetre));
        }

        static Vector3[] LocalVertices(Renderer renderer)
        {
            var skinned = renderer as SkinnedMeshRenderer;
            if (skinned == null)
            {
                return Model.MeshOf(renderer).vertices;
            }
            var baked = new Mesh();
            skinned.BakeMesh(baked, true); // true: relative to the renderer's scale too
            Vector3[] vertices = baked.vertices;
            UnityEngine.Object.DestroyImmediate(baked);
            return vertices;
        }
    }
}
