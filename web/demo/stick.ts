// Keys, and a thumb stick that appears wherever a drag starts.

import { Vector2 } from 'three';

const REACH = 60;
/** The share of the stick's reach that a key gives without Shift. */
const WALKING = 0.3;
const KEYS: Record<string, [number, number] | undefined> = {
  KeyW: [0, -1],
  ArrowUp: [0, -1],
  KeyS: [0, 1],
  ArrowDown: [0, 1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};

/** Gives a function that reads the stick: rightward and downward, with a length of up to 1. */
export function listenForSteering(surface: HTMLElement, ring: HTMLElement): () => Vector2 {
  const [down, start, drag, stick] = [new Set<string>(), new Vector2(), new Vector2(), new Vector2()];
  let [isRunning, finger] = [false, 0];
  const onKey = (event: KeyboardEvent): void => {
    isRunning = event.shiftKey;
    // The arrows belong to a slider or a radio button while it has the focus.
    const isTaken = event.target instanceof HTMLInputElement && event.code.startsWith('Arrow');
    if (event.type === 'keydown' && !isTaken && !event.ctrlKey && !event.metaKey) down.add(event.code);
    else down.delete(event.code);
  };
  addEventListener('keydown', onKey);
  addEventListener('keyup', onKey);
  addEventListener('blur', () => down.clear());

  const showDrag = (x: number, y: number): void => {
    drag.set(x, y).clampLength(0, REACH);
    (ring.firstElementChild as HTMLElement).style.translate = `${drag.x}px ${drag.y}px`;
  };
  surface.addEventListener('pointerdown', ({ pointerId, clientX, clientY }) => {
    if (!ring.hidden) return;
    finger = pointerId;
    surface.setPointerCapture(pointerId);
    start.set(clientX, clientY);
    Object.assign(ring.style, { left: `${clientX}px`, top: `${clientY}px` });
    ring.hidden = false;
  });
  surface.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
    if (!ring.hidden && pointerId === finger) showDrag(clientX - start.x, clientY - start.y);
  });
  surface.addEventListener('lostpointercapture', ({ pointerId }) => {
    if (pointerId !== finger) return;
    ring.hidden = true;
    showDrag(0, 0);
  });

  return () => {
    if (!ring.hidden) return stick.copy(drag).divideScalar(REACH);
    stick.set(0, 0);
    for (const code of down) {
      stick.x += KEYS[code]?.[0] ?? 0;
      stick.y += KEYS[code]?.[1] ?? 0;
    }
    return stick.setLength(isRunning ? 1 : WALKING);
  };
}
