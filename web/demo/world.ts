// The ground, the light and the camera.

import {
  CircleGeometry,
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  PolarGridHelper,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';

const SKY = '#dfe9f2';
const [SUN, EYE] = [new Vector3(9, 16, 9), new Vector3(0, 3.4, 7.4)];

export class World {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  readonly #camera = new PerspectiveCamera(42, 1, 0.3, 220);
  readonly #sun = new DirectionalLight('#fff4e0', 2.3);
  readonly #focus = new Vector3();

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.set(2048, 2048);
    this.#sun.shadow.normalBias = 0.04;
    Object.assign(this.#sun.shadow.camera, { left: -20, right: 20, top: 20, bottom: -20, near: -20, far: 60 });

    const ground = new Mesh(new CircleGeometry(300).rotateX(-Math.PI / 2), new MeshLambertMaterial({ color: '#a9bccf' }));
    ground.receiveShadow = true;
    const rings = new PolarGridHelper(84, 0, 21, 128, '#d3dfea', '#d3dfea').translateY(0.01);
    this.scene.add(ground, rings, new HemisphereLight('#ffffff', '#8794a8', 1.5), this.#sun, this.#sun.target);
    this.scene.background = new Color(SKY);
    this.scene.fog = new Fog(SKY, 18, 85);

    new ResizeObserver(() => {
      this.renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.fov = this.#camera.aspect < 1 ? 62 : 42;
      this.#camera.updateProjectionMatrix();
    }).observe(canvas);
  }

  follow(target: Vector3, seconds: number): void {
    const focus = this.#focus.lerp(target, 1 - Math.exp(-5 * seconds));
    this.#camera.position.addVectors(focus, EYE);
    this.#camera.lookAt(focus.x, 1.5, focus.z);
    this.#sun.target.position.copy(focus).z -= 10;
    this.#sun.position.addVectors(this.#sun.target.position, SUN);
  }

  render(): void {
    this.renderer.render(this.scene, this.#camera);
  }
}
