import { getLife, updateLife } from "../chat/life.js";
import type { Tx } from "../store/transaction.js";

/** A fixed list, because axes are shown in every conversation and a free name could carry a secret. */
export const AXES = ["warmth", "openness", "playfulness", "assertiveness", "energy"] as const;
export type Axis = (typeof AXES)[number];
/** Each from -1 to 1, and 0 if absent. */
export type Axes = Partial<Record<Axis, number>>;

const MAX_STEP = 0.1;

/** Moves each axis a small step towards its target, so that no one conversation can remake the persona. */
export async function moveAxes(tx: Tx, targets: Axes): Promise<void> {
  const axes: Axes = JSON.parse((await getLife(tx)).axes);
  for (const [axis, target] of Object.entries(targets) as [Axis, number][]) {
    const from = axes[axis] ?? 0;
    axes[axis] = Math.round(100 * (from + Math.max(-MAX_STEP, Math.min(MAX_STEP, target - from)))) / 100;
  }
  await updateLife(tx, { axes: JSON.stringify(axes) });
}
