// The WebGPU half of `shading.ts`.

import type { Material } from 'three';
import {
  Fn,
  attribute,
  instanceIndex,
  int,
  ivec2,
  mat3,
  mat4,
  normalLocal,
  positionLocal,
  tangentLocal,
  texture,
  textureSize,
  transformNormal,
  uniform,
  vec4,
} from 'three/tsl';
import type { Node, NodeBuilder } from 'three/webgpu';
import { CrowdMesh } from './crowd-mesh.js';
import type { Shading } from './shading.js';

type Position = Node<'vec3'>;

const adopted = new WeakSet<Node>();

/** Skins an instance, applies the material's `own` position if it has one, and places the result. */
function skinned(own: Position | null | undefined): Position {
  return Fn((builder: NodeBuilder) => {
    const { object } = builder;
    if (!(object instanceof CrowdMesh)) return own ?? positionLocal;
    // One program may serve several crowds, so each draw takes these from its own mesh.
    const matrices = texture(object.poses.texture).onObjectUpdate(({ object }) => (object as CrowdMesh).poses.texture);
    const stride = uniform(0, 'int').onObjectUpdate(({ object }) => (object as CrowdMesh).poses.stride);
    const [first, width] = [int(instanceIndex).mul(stride).toVar(), int(textureSize(matrices).x).toVar()];
    const matrix = (index: Node<'int'>): Node<'mat4'> => {
      const texel = first.add(index).mul(4).toVar();
      const column = (at: number): Node<'vec4'> => matrices.load(ivec2(texel.mod(width).add(at), texel.div(width)));
      return mat4(column(0), column(1), column(2), column(3));
    };
    const [indices, weights] = [attribute<'uvec4'>('skinIndex', 'uvec4'), attribute<'vec4'>('skinWeight', 'vec4')];
    const terms = (['x', 'y', 'z', 'w'] as const).map((part) => matrix(int(indices[part]).add(1)).mul(weights[part]));
    const [skin, placement] = [terms.reduce((sum, term) => sum.add(term)).toVar(), matrix(int(0)).toVar()];
    if (object.geometry.hasAttribute('normal')) normalLocal.assign(transformNormal(mat3(skin).mul(normalLocal), placement));
    if (object.geometry.hasAttribute('tangent')) tangentLocal.assign(mat3(placement).mul(mat3(skin).mul(tangentLocal)));
    positionLocal.assign(skin.mul(vec4(positionLocal, 1)).xyz);
    return placement.mul(vec4(own ?? positionLocal, 1)).xyz;
  })();
}

export const shading: Shading = {
  isWebGPU: true,
  // The renderer copies this to a plain material's nodes, and to any material that overrides it.
  adopt(material: Material & { positionNode?: Position | null }): void {
    if (material.positionNode && adopted.has(material.positionNode)) return;
    material.positionNode = skinned(material.positionNode);
    adopted.add(material.positionNode);
    material.needsUpdate = true;
  },
};
