import { loadPlugins } from "../../../../src/features/plugins/index.js";
import { startWorld, type World } from "../../../support/world.js";

/** The features that run these plugins in a world. Their faults are logged to `faults`, since a world fails on any in its own. */
export function plug(world: World, plugins, faults = []) {
  return loadPlugins(
    plugins.map((plugin) => ({ name: plugin.name, open: () => plugin })),
    {
      clock: world.clock,
      log: { ...world.log, error: ({ err }) => faults.push(String(err)) },
      run: (change) => world.engine.run(change),
      settings: () => world.settings,
    },
  );
}

/** qq:9 is its owner. */
export async function worldWith(plugins, settings = {}) {
  const faults: string[] = [];
  const world = await startWorld({ owners: ["qq:9"], qq: { chattiness: 0 }, ...settings }, (world) => {
    const start = world.start.bind(world);
    world.start = async (options) => start({ features: await plug(world, plugins, faults), ...options });
  });
  return Object.assign(world, { faults });
}

export const withCommand = (name, run) => ({ name: "it", commands: [{ name, run }] });

/** Counts each speaker's uses. `during` runs between its write and its answer. */
export const counter = (during: (call) => unknown = () => {}) =>
  withCommand("count", async (call) => {
    const times = ((await call.storage.get(call.speaker.id)) ?? 0) + 1;
    call.storage.set(call.speaker.id, times);
    await during(call);
    return `${call.speaker.id.slice(3)}#${times}`;
  });
