import { startWorld } from "../../../support/world.js";

/** qq:9 is its owner. */
export function ownedWorld({ qq = {}, ...settings } = {}) {
  return startWorld({ owners: ["qq:9"], qq: { chattiness: 0, ...qq }, ...settings }, (world) => {
    world.qq.acts = { in: { group: ["withdraw"], private: ["poke"] } };
  });
}

export const saidIn = ({ qq }, peer) =>
  qq.attempts.filter(({ chat }) => chat.peer === String(peer)).map(({ text }) => text);

/** Gives a command in the owner's private chat, and returns the answer. */
export async function order(world, command) {
  await world.private(9, command);
  if (world.settings.pacing) await world.pass(100);
  return saidIn(world, 9).at(-1);
}
