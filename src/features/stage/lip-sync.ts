/** Below this the mouth is shut, so that hiss does not move it. */
const GATE = 0.02;
/** The volume at which it is wide open. */
const FULL = 0.2;
const ATTACK_MS = 30;
const RELEASE_MS = 70;

/** The root mean square of samples from -1 to 1. */
export function volumeOf(samples: Float32Array): number {
  return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
}

/** How far the mouth is open, from 0 to 1, after some time at a volume. It opens faster than it shuts. */
export function mouthAfter(mouth: number, volume: number, elapsedMs: number): number {
  const target = Math.sqrt(Math.min(Math.max(volume - GATE, 0) / (FULL - GATE), 1));
  return target + (mouth - target) * Math.exp(-elapsedMs / (target > mouth ? ATTACK_MS : RELEASE_MS));
}

/** The volume that stands in for a line with no audio: about four syllables a second. */
export function mimedVolume(atMs: number): number {
  return FULL * Math.max(Math.sin(atMs / 40), 0);
}
