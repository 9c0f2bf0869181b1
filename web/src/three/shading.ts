// Makes a material skin each instance with its own matrices. This is the WebGL half.
//
// An instance has a stretch of one texture: its placement, and then its palette. Materials are
// changed in place, in a way that leaves other objects alone, so every pass that draws the crowd
// with a material of its own, such as a shadow's, is right too.

import type { Material } from 'three';

export interface Shading {
  isWebGPU: boolean;
  /** Prepares a material. It is called before every draw, and so is quick the second time. */
  adopt(material: Material): void;
}

export function isWebGPU(renderer: object | undefined): boolean {
  return (renderer as { isRenderer?: boolean } | undefined)?.isRenderer === true;
}

/** The other half needs `three/webgpu`, which a page with `WebGLRenderer` should not have to load. */
export async function shadingFor(renderer: object | undefined): Promise<Shading> {
  return isWebGPU(renderer) ? (await import('./shading-nodes.js')).shading : { isWebGPU: false, adopt };
}

// The local `instanceMatrix` hides the attribute from the rest of the shader.
const START_OF_MAIN = `
#if defined( USE_INSTANCING ) && defined( USE_SKINNING )
  attribute float blendlaneOffset;
  #define BLENDLANE
#endif
void main() {
#ifdef BLENDLANE
  mat4 instanceMatrix = blendlaneOffset > 0.0 ? getBoneMatrix( blendlaneOffset - 1.0 ) : instanceMatrix;
  vec4 skinIndex = skinIndex + blendlaneOffset;
#endif
`;

const hooks = new WeakSet<Material['onBeforeCompile']>();

function adopt(material: Material): void {
  /* eslint-disable @typescript-eslint/unbound-method -- Each is called on the material, as before. */
  const { onBeforeCompile, customProgramCacheKey } = material;
  if (hooks.has(onBeforeCompile)) return;
  material.onBeforeCompile = function (shader, renderer) {
    onBeforeCompile.call(this, shader, renderer);
    const { vertexShader } = shader;
    if (vertexShader.includes('<skinning_pars_vertex>') && !vertexShader.includes('BLENDLANE')) {
      shader.vertexShader = vertexShader.replace(/void\s+main\s*\(\s*(void)?\s*\)\s*\{/, START_OF_MAIN);
    }
  };
  hooks.add(material.onBeforeCompile);
  /* eslint-enable @typescript-eslint/unbound-method */
  // The usual key is the text of the hook, which no longer tells users' hooks apart.
  const ownHook = String(onBeforeCompile);
  material.customProgramCacheKey = function () {
    return ownHook + customProgramCacheKey.call(this);
  };
  material.needsUpdate = true;
}
