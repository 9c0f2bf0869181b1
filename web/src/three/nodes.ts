// Finding a rig's joints among a model's nodes.

import { Matrix4, PropertyBinding, type Bone, type Mesh, type Object3D, type SkinnedMesh } from 'three';

export const PARTS = ['position', 'quaternion', 'scale'] as const;

export interface Joint {
  name: string;
  /** An earlier joint, or -1. */
  parent: number;
  /** A bit for each of `PARTS` that any clip moves. */
  moving: number;
  /** Its position, quaternion and scale at rest. */
  transform: Float32Array;
  /** Its matrix in the rig's model space, at rest. */
  rest: Matrix4;
}

export const isMesh = (node: Object3D): node is Mesh => (node as Partial<Mesh>).isMesh === true;
export const isSkinned = (node: Object3D): node is SkinnedMesh => (node as Partial<SkinnedMesh>).isSkinnedMesh === true;
export const isBone = (node: Object3D): node is Bone => (node as Partial<Bone>).isBone === true;

/** A model's skinned meshes, of which there is at least one. */
export function skinsOf(model: Object3D): SkinnedMesh[] {
  if ((model as Partial<Object3D> | undefined)?.isObject3D !== true) {
    throw new Error('the model is not an Object3D; for a glTF file, pass its `scene`');
  }
  const [skins, nodes] = [[] as SkinnedMesh[], new Set<Object3D>()];
  model.traverse((node) => {
    nodes.add(node);
    if (isSkinned(node)) skins.push(node);
  });
  if (skins.length === 0) throw new Error('the model has no skin: none of its nodes is a SkinnedMesh');
  const stray = skins.find(({ skeleton }) => !skeleton.bones.every((bone) => nodes.has(bone)));
  if (stray) {
    throw new Error(
      `the bones of ${JSON.stringify(stray.name)} are outside the model; ` +
        'pass a node that holds both, and copy it with SkeletonUtils.clone',
    );
  }
  return skins;
}

/** A node's name, and the one that it had in its glTF file, which is what a pack knows it by. */
export function labelsOf(node: Object3D): string[] {
  const inFile: unknown = node.userData.name;
  return typeof inFile === 'string' ? [node.name, inFile] : [node.name];
}

/** Which of a model's nodes a rig drives. */
export class Binding {
  /** Each driven node's joint. Parents come first. */
  readonly joints = new Map<Object3D, number>();
  /** The node above them all. It and its ancestors stay ordinary nodes, which the user may move. */
  readonly base: Object3D;
  /** From the rig's model space to the base's. */
  readonly toBase = new Matrix4();

  constructor(model: Object3D, joints: readonly Joint[]) {
    const [skins, nodes] = [skinsOf(model), matchedNodes(model, joints)];
    const bones = new Set<Object3D | undefined>(skins.flatMap((mesh) => mesh.skeleton.bones));
    // Either side may have bones of its own, but two unlike figures often share a `root`.
    if (2 * nodes.filter((node) => bones.has(node)).length < Math.min(bones.size, joints.length)) {
      const names = [[...bones].findLast((bone) => !nodes.includes(bone))?.name, joints[nodes.lastIndexOf(undefined)]?.name].map((name) => JSON.stringify(name));
      throw new Error(`the model is not of this rig: it has bones such as ${names[0]}, and the rig has such as ${names[1]}`);
    }
    // How many joints that must be driven each joint has, with itself.
    const isNeeded = joints.map(({ moving }, at) => nodes[at] !== undefined && (moving !== 0 || bones.has(nodes[at])));
    const counts = isNeeded.map(Number);
    for (let at = joints.length - 1; at >= 0; at--) if (joints[at].parent >= 0) counts[joints[at].parent] += counts[at];
    const total = isNeeded.filter(Boolean).length;
    let above = -1;
    nodes.forEach((node, at) => {
      if (counts[at] === total && !isNeeded[at] && this.joints.size === 0) above = at;
      else if (node && counts[at] > 0) this.joints.set(node, at);
    });
    const [top] = this.joints.keys();
    this.base = top.parent ?? model;
    if (above >= 0) this.toBase.copy(joints[above].rest).invert();
  }

  /** From the rig's model space to that of `model`, which holds the base. */
  toModel(model: Object3D, target: Matrix4): Matrix4 {
    return relative(this.base, model, target).multiply(this.toBase);
  }
}

/** Whether a node is as in the rig, in every part that no clip moves. */
export function restsAs(node: Object3D, { moving, transform }: Joint): boolean {
  const starts = [0, 3, 7];
  return PARTS.every(
    (part, bit) => moving & (1 << bit) || [...node[part]].every((own, at) => Math.abs(own - transform[starts[bit] + at]) <= 1e-4 * (1 + Math.abs(own))),
  );
}

/** From a node's space to its ancestor's. */
export function relative(node: Object3D, ancestor: Object3D, target: Matrix4): Matrix4 {
  target.identity();
  for (let own: Object3D | null = node; own && own !== ancestor; own = own.parent) {
    if (own.matrixAutoUpdate) own.updateMatrix();
    target.premultiply(own.matrix);
  }
  return target;
}

/** Each joint's node. Names may repeat or be empty, so a child of the parent's node is preferred. */
function matchedNodes(model: Object3D, joints: readonly Joint[]): (Object3D | undefined)[] {
  const byLabel = new Map<string, Set<Object3D>>();
  model.traverse((node) => {
    if (node === model) return;
    for (const label of labelsOf(node)) byLabel.set(label, (byLabel.get(label) ?? new Set()).add(node));
  });
  const nodes: (Object3D | undefined)[] = [];
  for (const { name, parent } of joints) {
    // A pack numbers the repeats of a name, and names a node that has none by its index.
    const labels = [name, PropertyBinding.sanitizeNodeName(name), name.replace(/#\d+$|^node\d+$/, '')];
    const named = [...(labels.map((label) => byLabel.get(label)).find((found) => found?.size) ?? [])];
    const children = named.filter((own) => own.parent === (nodes[parent] ?? model));
    const node = children.find((own) => !isMesh(own)) ?? children.at(0) ?? named.at(0);
    if (node) for (const label of labelsOf(node)) byLabel.get(label)?.delete(node);
    nodes.push(node);
  }
  return nodes;
}
