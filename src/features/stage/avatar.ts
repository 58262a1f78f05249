export const STATES = ["idle", "thinking", "speaking", "asleep"] as const;
export type State = (typeof STATES)[number];

/** Movements of the whole figure, which any avatar can make. */
export const MOVES = ["nod", "shake", "bounce", "tilt"] as const;
export type Move = (typeof MOVES)[number];

/** How a state, an emotion or a gesture looks. */
export interface Binding {
  /** With the mouth shut, and open. */
  image?: string;
  open?: string;
  /** The name of a Live2D expression, or of one of the built-in face. */
  expression?: string;
  /** A Live2D motion group. Without `index`, any of its motions. */
  motion?: string;
  index?: number;
  move?: Move;
  /** The word whose binding supplies what this one lacks. */
  fallback?: string;
}

export type Bindings = Readonly<Partial<Record<string, Binding>>>;

export interface Avatar {
  /** A Live2D model's file. */
  model?: string;
  states: Bindings;
  emotions: Bindings;
  gestures: Bindings;
}

/** The id of the avatar of a character that names none. */
export const DEFAULT_AVATAR = "default";

export const PLAIN_GESTURES: Bindings = Object.fromEntries(MOVES.map((move) => [move, { move }]));

export const BUILT_IN_FACE: Avatar = {
  states: {},
  emotions: Object.fromEntries(["happy", "sad", "angry", "surprised"].map((name) => [name, { expression: name }])),
  gestures: PLAIN_GESTURES,
};

/** The avatar that stands for a character's. `avatars` always has the default one. */
export function avatarId(avatars: Readonly<Record<string, Avatar>>, wanted: string | null): string {
  return wanted !== null && Object.hasOwn(avatars, wanted) ? wanted : DEFAULT_AVATAR;
}

/** The first binding that has `part`, from a word along its fallbacks. */
export function bindingWith(bindings: Bindings, word: string | null, part: keyof Binding): Binding | undefined {
  const tried = new Set<string>();
  for (let at = word ?? undefined; at !== undefined && !tried.has(at); at = bindings[at]?.fallback) {
    if (bindings[at]?.[part] !== undefined) return bindings[at];
    tried.add(at);
  }
  return undefined;
}

export interface Pose {
  state: State;
  emotion: string | null;
}

/** An emotion comes before the state, and the state before `idle`. */
export function lookOf({ states, emotions }: Avatar, pose: Pose, part: keyof Binding): Binding | undefined {
  return (
    bindingWith(emotions, pose.emotion, part) ??
    bindingWith(states, pose.state, part) ??
    bindingWith(states, "idle", part)
  );
}
