// The page. Whatever comes from a file is set as text, never as markup.

import { init } from 'blendlane/three';
import { castOf, disposeCast, readFigure, type Cast } from './cast.js';
import { ENGINES, MOST_CHARACTERS } from './engines.js';
import { robot } from './figure.js';
import { Hero } from './hero.js';
import { Race } from './race.js';
import { listenForSteering } from './stick.js';
import { World } from './world.js';

const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const make = <K extends keyof HTMLElementTagNameMap>(tag: K, fields: Partial<HTMLElementTagNameMap[K]> = {}): HTMLElementTagNameMap[K] =>
  Object.assign(document.createElement(tag), fields);

const [slider, picker, message] = [element<HTMLInputElement>('size'), element<HTMLInputElement>('file'), element('message')];
message.addEventListener('click', () => (message.hidden = true));

function complain(what: string, error: unknown): void {
  message.textContent = `${what}: ${error instanceof Error ? error.message : String(error)}.`;
  message.hidden = false;
}

/** The slider is logarithmic, from 10 up. */
function crowdSize(): number {
  return Number((10 * (MOST_CHARACTERS / 10) ** (slider.valueAsNumber / 100)).toPrecision(2));
}

const rows = Object.keys(ENGINES).map((name) => {
  const [label, radio, time, bar] = [make('label'), make('input', { type: 'radio', name: 'engine', checked: true }), make('b'), make('i')];
  label.append(radio, make('span', { textContent: name }), time, bar);
  element('engines').append(label);
  return { name, radio, time, bar };
});

function showTimes(race: Race): void {
  const times = rows.map(({ name }) => race.milliseconds(name));
  const longest = Math.max(...times.map((time) => time ?? 0));
  rows.forEach(({ time, bar }, at) => {
    const own = times[at];
    time.textContent = own === undefined ? '…' : `${own.toFixed(1)} ms`;
    bar.style.width = own === undefined ? '0' : `${Math.max((100 * own) / longest, 2)}%`;
  });
}

async function start(): Promise<void> {
  await init();
  const canvas = element<HTMLCanvasElement>('view');
  const [world, readStick] = [new World(canvas), listenForSteering(canvas, element('stick'))];
  const stage = (cast: Cast): { cast: Cast; hero: Hero; race: Race; buttons: HTMLButtonElement[] } => {
    const hero = new Hero(cast);
    const buttons = cast.rig.clips.map((clip) => make('button', { textContent: clip || 'Unnamed', onclick: () => hero.perform(clip) }));
    element('clips').replaceChildren(...buttons);
    world.scene.add(hero.model);
    return { cast, hero, race: new Race(world, cast), buttons };
  };
  let shown = stage(castOf(robot()));

  const open = async (file: File | undefined): Promise<void> => {
    if (!file) return;
    try {
      const [cast, old] = [castOf(await readFigure(file, world.renderer)), shown];
      shown = stage(cast);
      old.hero.dispose();
      old.race.dispose();
      disposeCast(old.cast);
      message.hidden = true;
    } catch (error) {
      complain(`${file.name} cannot be played`, error);
    }
  };
  picker.addEventListener('change', () => {
    void open(picker.files?.[0]);
    picker.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle('dropping', type === 'dragover');
      if (type === 'drop') void open(event.dataTransfer?.files[0]);
    });
  }

  let [last, isSliding, shownAt] = [performance.now(), false, 0];
  slider.addEventListener('input', () => (isSliding = true));
  slider.addEventListener('change', () => (isSliding = false));
  // After a click, the arrow keys should go back to the hero.
  element('panel').addEventListener('click', ({ detail }) => detail > 0 && setTimeout(() => (document.activeElement as HTMLElement).blur()));
  world.renderer.setAnimationLoop((now) => {
    const [{ cast, hero, race, buttons }, seconds] = [shown, Math.min(Math.max(now - last, 0) / 1000, 0.1)];
    last = now;
    hero.update(seconds, readStick());
    world.follow(hero.model.position, seconds);
    const { name } = rows.find(({ radio }) => radio.checked) ?? rows[0];
    race.frame(seconds, name, crowdSize(), !isSliding).catch((error: unknown) => complain('The crowd cannot be played', error));
    element('count').textContent = crowdSize().toLocaleString('en');
    if (now - shownAt < 200) return;
    shownAt = now;
    showTimes(race);
    buttons.forEach((button, at) => (button.ariaPressed = String(hero.isPerforming(cast.rig.clips[at]))));
  });
}

start().catch((error: unknown) => complain('The demo cannot start', error));
