import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const SKY = 0xb9cde0;
const SHADOW_REACH = 16;

function createSun(): THREE.DirectionalLight {
  const sun = new THREE.DirectionalLight(0xfff1dc, 3);
  const { camera, mapSize } = sun.shadow;
  sun.position.set(14, 22, 16);
  sun.shadow.normalBias = 0.03;
  mapSize.setScalar(2048);
  camera.left = camera.bottom = -SHADOW_REACH;
  camera.right = camera.top = SHADOW_REACH;
  camera.far = 60;
  return sun;
}

function createGround(): THREE.Mesh {
  const geometry = new THREE.PlaneGeometry(1200, 1200, 16, 16).rotateX(-Math.PI / 2);
  const ground = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: 0x7d8560 }));
  ground.receiveShadow = true;
  return ground;
}

/** Whether the browser would draw on the processor, as it does where it has no GPU. */
function drawsInSoftware(): boolean {
  const gl = document.createElement('canvas').getContext('webgl2');
  const names = gl?.getExtension('WEBGL_debug_renderer_info');
  return /swiftshader|llvmpipe|basic render/i.test(
    names ? gl!.getParameter(names.UNMASKED_RENDERER_WEBGL) : '',
  );
}

/** An ordinary three.js scene, which knows nothing of Muster. */
export class Stage {
  readonly renderer: THREE.WebGLRenderer;
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(40, 1, 0.2, 700);
  readonly sun = createSun();
  readonly isSlow = drawsInSoftware();

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: !this.isSlow });
    this.sun.castShadow = !this.isSlow;
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.scene.background = new THREE.Color(SKY);
    this.scene.fog = new THREE.Fog(SKY, 30, 400);
    this.scene.add(this.sun, new THREE.HemisphereLight(SKY, 0x6b6350, 2), createGround());

    const orbit = new OrbitControls(this.camera, canvas);
    this.camera.position.set(1.4, 2.7, 4.8);
    orbit.target.set(0, 1.45, 0);
    orbit.maxPolarAngle = 0.52 * Math.PI;
    orbit.minDistance = 1;
    orbit.maxDistance = 250;
    orbit.update();
  }

  /** Follows the canvas's size on the page. */
  fit(): void {
    const canvas = this.renderer.domElement;
    const ratio = Math.min(devicePixelRatio, 2);
    const width = Math.max(Math.round(canvas.clientWidth * ratio), 1);
    const height = Math.max(Math.round(canvas.clientHeight * ratio), 1);
    if (canvas.width !== width || canvas.height !== height) this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }
}
