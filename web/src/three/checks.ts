// Mistakes that a script with no type checker would otherwise make in silence.

/** A value as an error shows it. */
export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'object' && value ? `an object of type ${(value.constructor as { name: string } | undefined)?.name}` : String(value);
}

/** @param example Shows what would be right. */
export function checkObject(options: unknown, example: string): void {
  if (typeof options !== 'object' || !options) throw new Error(`the options are ${shown(options)}, and must be an object such as ${example}`);
}

export function checkedName(name: unknown): string {
  if (typeof name !== 'string') throw new Error(`a name must be a string, but is ${shown(name)}`);
  return name;
}
