import { PAGES } from './pages';

/** `keys` are as `KeyboardEvent.key` has them, after `Mod+` (⌘ or Ctrl) or, for a key with a name, `Shift+`. */
export type Shortcut = { where: string; keys: readonly string[]; does: string };

const PAGE_KEYS = PAGES.map((_, index) => String(index + 1));

/** Every key of the dashboard. A component binds one by its name here, and `?` lists them all, in this order. */
export const SHORTCUTS = {
  help: { where: 'Everywhere', keys: ['?'], does: 'Show these shortcuts' },
  search: { where: 'Everywhere', keys: ['/', 'Mod+k'], does: 'Search' },
  page: { where: 'Everywhere', keys: PAGE_KEYS, does: 'Go to a page' },
  filter: { where: 'Everywhere', keys: ['f'], does: 'Filter the list or the map' },
  enterInspector: { where: 'Everywhere', keys: ['i'], does: 'Move into the inspector, and back' },
  closeInspector: { where: 'Everywhere', keys: ['Escape'], does: 'Close the inspector' },

  zoomIn: { where: 'Map', keys: ['+', '='], does: 'Zoom in' },
  zoomOut: { where: 'Map', keys: ['-'], does: 'Zoom out' },
  fit: { where: 'Map', keys: ['0'], does: 'Fit the whole map' },
  pan: { where: 'Map', keys: ['Shift+ArrowLeft', 'Shift+ArrowUp', 'Shift+ArrowDown', 'Shift+ArrowRight'], does: 'Pan' },
  list: { where: 'Map', keys: ['v'], does: 'View as a list, or as a map' },

  nextStep: { where: 'Walkthrough', keys: ['ArrowRight'], does: 'Next step, or finish' },
  previousStep: { where: 'Walkthrough', keys: ['ArrowLeft'], does: 'Previous step' },
  stepOnDemo: { where: 'Walkthrough', keys: ['d'], does: 'See a step without an example on the demo' },

  previousChange: { where: 'Time', keys: ['['], does: 'Go to the previous change' },
  nextChange: { where: 'Time', keys: [']'], does: 'Go to the next change' },
  play: { where: 'Time', keys: ['p'], does: 'Play or pause' },
  live: { where: 'Time', keys: ['l'], does: 'Go back to live' },

  nextRow: { where: 'Table of objects', keys: ['ArrowDown', 'j'], does: 'Next row' },
  previousRow: { where: 'Table of objects', keys: ['ArrowUp', 'k'], does: 'Previous row' },
  inspectRow: { where: 'Table of objects', keys: ['Enter'], does: 'Inspect the row' },
  mapRow: { where: 'Table of objects', keys: ['m'], does: 'Show the row on the map' },
} as const satisfies Record<string, Shortcut>;

export type ShortcutName = keyof typeof SHORTCUTS;

type Press = Pick<KeyboardEvent, 'key' | 'metaKey' | 'ctrlKey' | 'shiftKey' | 'altKey'>;

export function isShortcut(name: ShortcutName, { key, metaKey, ctrlKey, shiftKey, altKey }: Press): boolean {
  const isCharacter = key.length === 1;
  // Many keyboard layouts need AltGr (reported as Ctrl and Alt) or Option to type a character such as `[`.
  const isTyped = altKey && isCharacter && !/[a-z\d]/i.test(key);
  if (altKey && !isTyped) return false;
  const modifier = metaKey || (ctrlKey && !isTyped) ? 'Mod+' : '';
  const shift = shiftKey && !isCharacter ? 'Shift+' : '';
  const { keys }: Shortcut = SHORTCUTS[name];
  return keys.includes(modifier + shift + (isCharacter ? key.toLowerCase() : key));
}

const CAPS: Partial<Record<string, string>> = {
  Mod: '⌘/Ctrl',
  Escape: 'Esc',
  ArrowLeft: '←',
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowRight: '→',
};

/** The key cap labels of a key combination. */
export function capsOf(key: string): string[] {
  return key.split(/(?<=\w)\+/).map((part) => CAPS[part] ?? (part.length === 1 ? part.toUpperCase() : part));
}

/** A control's label, with the key that does the same: "Zoom in (+)". */
export function withKey(label: string, name: ShortcutName): string {
  return `${label} (${capsOf(SHORTCUTS[name].keys[0]).join(' ')})`;
}
