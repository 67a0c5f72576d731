// The parts of Unity's API that the script calls, as signatures alone, so that it compiles without
// Unity. They were compared with Unity's C# reference source, 2020.2 and 6000.7. None is ever run.
using System;

namespace Unity.Collections
{
    public struct NativeArray<T> where T : struct { public extern T[] ToArray(); }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene { }
}

namespace UnityEngine
{
    using Unity.Collections;

    public enum SkinQuality { Auto = 0, Bone1 = 1, Bone2 = 2, Bone4 = 4 }
    public enum SkinWeights { Unlimited = 255 }
    public struct BoneWeight1 { public extern int boneIndex { get; } }
    public struct Matrix4x4 { public extern Vector3 MultiplyPoint3x4(Vector3 point); }
    public static class AnimatorUtility { public static extern void DeoptimizeTransformHierarchy(GameObject go); }
    public class Animator : Component { public extern bool hasTransformHierarchy { get; } }
    public class MeshFilter : Component { public extern Mesh sharedMesh { get; } }
    public class Renderer : Component { }

    public static class QualitySettings
    {
        public static extern SkinWeights skinWeights { get; set; }
        public static extern string[] names { get; }
        public static extern int GetQualityLevel();
        public static extern void SetQualityLevel(int index, bool applyExpensiveChanges);
    }

    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
    }

    public struct LOD
    {
        public float screenRelativeTransitionHeight, fadeTransitionWidth;
        public Renderer[] renderers;
        public extern LOD(float screenRelativeTransitionHeight, Renderer[] renderers);
    }

    public class Object
    {
        public extern string name { get; }
        public static extern void DestroyImmediate(Object obj);
    }

    public class Component : Object
    {
        public extern GameObject gameObject { get; }
        public extern Transform transform { get; }
        public extern T GetComponent<T>();
    }

    public class GameObject : Object
    {
        public extern Transform transform { get; }
        public extern T AddComponent<T>() where T : Component;
        public extern T GetComponent<T>();
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
    }

    public class Transform : Component
    {
        public extern Transform parent { get; }
        public extern Matrix4x4 localToWorldMatrix { get; }
        public extern Vector3 lossyScale { get; }
        public extern Vector3 InverseTransformPoint(Vector3 position);
    }

    public class AnimationClip : Object
    {
        public extern float length { get; }
        public extern void SampleAnimation(GameObject go, float time);
    }

    public class LODGroup : Component
    {
        public extern Vector3 localReferencePoint { get; set; }
        public extern float size { get; set; }
        public extern LOD[] GetLODs();
        public extern void SetLODs(LOD[] lods);
    }

    public class Mesh : Object
    {
        public extern int vertexCount { get; }
        public extern Vector3[] vertices { get; }
        public extern int[] triangles { get; }
        public extern NativeArray<BoneWeight1> GetAllBoneWeights();
        public extern NativeArray<byte> GetBonesPerVertex();
    }

    public class SkinnedMeshRenderer : Renderer
    {
        public extern SkinQuality quality { get; set; }
        public extern Transform[] bones { get; }
        public extern Mesh sharedMesh { get; }
        public extern void BakeMesh(Mesh mesh, bool useScale);
    }

    public static class Debug
    {
        public static extern void Log(object message);
        public static extern void LogWarning(object message);
        public static extern void LogError(object message);
    }
}

namespace UnityEditor.SceneManagement
{
    using UnityEngine.SceneManagement;

    public static class EditorSceneManager
    {
        public static extern Scene NewPreviewScene();
        public static extern bool ClosePreviewScene(Scene scene);
    }
}

namespace UnityEditor
{
    using UnityEngine;
    using UnityEngine.SceneManagement;

    public enum InteractionMode { AutomatedAction }
    public enum ModelImporterSkinWeights { Standard, Custom }
    public enum PrefabUnpackMode { OutermostRoot, Completely }
    public enum TextureImporterType { Default, NormalMap }
    public class TextureImporter : AssetImporter { public extern TextureImporterType textureType { get; set; } }
    public static class Selection { public static extern Object activeObject { get; } }

    public class MenuItem : Attribute
    {
        public extern MenuItem(string itemName);
        public extern MenuItem(string itemName, bool isValidateFunction);
    }

    public class AssetImporter : Object
    {
        public static extern AssetImporter GetAtPath(string path);
        public extern void SaveAndReimport();
    }

    public class ModelImporter : AssetImporter
    {
        public extern ModelImporterSkinWeights skinWeights { get; set; }
        public extern int maxBonesPerVertex { get; set; }
        public extern float globalScale { get; }
        public extern bool useFileScale { get; }
        public extern bool ExtractTextures(string folderPath);
    }

    public static class AssetDatabase
    {
        public static extern string GetAssetPath(Object assetObject);
        public static extern void Refresh();
        public static extern void ImportAsset(string path);
        public static extern T LoadAssetAtPath<T>(string assetPath) where T : Object;
        public static extern Object[] LoadAllAssetRepresentationsAtPath(string assetPath);
    }

    public static class EditorUtility
    {
        public static extern bool DisplayCancelableProgressBar(string title, string info, float progress);
        public static extern void ClearProgressBar();
    }

    public static class PrefabUtility
    {
        public static extern Object InstantiatePrefab(Object assetComponentOrGameObject, Scene destinationScene);
        public static extern bool IsPartOfPrefabInstance(Object componentOrGameObject);
        public static extern void RecordPrefabInstancePropertyModifications(Object targetObject);
        public static extern GameObject LoadPrefabContents(string assetPath);
        public static extern void UnloadPrefabContents(GameObject contentsRoot);
        public static extern GameObject SaveAsPrefabAsset(GameObject instanceRoot, string assetPath, out bool success);
        public static extern void UnpackPrefabInstance(GameObject instanceRoot, PrefabUnpackMode unpackMode,
                                                       InteractionMode action);
    }
}
