import { vi } from "vitest";
import { addSticker, FOLDER } from "../../../../src/features/stickers/stickers.js";
import { wav } from "../../../simulators/voice.mjs";
import { endpoint } from "../../../support/stand-ins.js";
import { startWorld } from "../../../support/world.js";

export const PICTURE = Buffer.from("GIF89a, more or less");
export const AUDIO = { type: "audio/wav", bytes: wav() };

/** Gives a running world the voice "soft" as its character's, and the stickers "点头" and "摇头". */
export async function equip(world, speech = {}) {
  world.settings = {
    ...world.settings,
    cast: [{ source: "test", values: { voice: "soft", speech: { enabled: true, ...speech } } }],
    speech: { emotions: { soft: ["happy"] } },
    stickers: { perGroup: 0 },
  };
  await world.engine.updateSettings(world.settings);
  for (const name of ["点头", "摇头"]) {
    const sticker = { hash: name, conversation: FOLDER, state: "approved", name, caption: "" } as const;
    await world.engine.run((tx) => addSticker(tx, sticker, { type: "image/gif", bytes: PICTURE }));
  }
}

/** A world whose platform takes these kinds, with a stand-in at the voice port. */
export async function speakingWorld({ settings = {}, speech = {}, takes = ["voice", "sticker"] } = {}) {
  const synthesise = vi.fn(async (..._: unknown[]): Promise<unknown> => ({ status: 200, audio: AUDIO }));
  const prices = { input: 1e6, cachedInput: 1e6, output: 0 };
  const soft = { endpoint: endpoint("tts", { maxOutputTokens: 0, prices }), timeoutMs: 30_000, say: synthesise };
  const world = await startWorld(settings, (world) => {
    const [start, connector] = [world.start.bind(world), world.qq.connector.bind(world.qq)];
    world.start = () => start({ voices: { presets: new Map([["soft", soft]]) } });
    world.qq.connector = () => Object.assign(connector(), { takes });
  });
  await equip(world, speech);
  return Object.assign(world, {
    synthesise,
    async answer(...say) {
      world.model.next({ say });
      return world.private(1, "在吗");
    },
    sent: () => world.qq.attempts.map(({ text, media }) => (media ? `${media.kind} ${text}` : text)),
  });
}

export const statesIn = async (world) => (await world.rows("bubbles")).map(({ state }) => state);
export const ownIn = async (world) =>
  (await world.rows("messages")).filter(({ own }) => own).map(({ segments }) => JSON.parse(segments));

export const spoken = (text) => [
  { kind: "media", media: "voice" },
  { kind: "text", text },
];
export const stuck = (label) => [{ kind: "media", media: "sticker", label }];
