import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { type Clock, prefixOf, SECOND } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";
import {
  addSticker,
  captionSticker,
  FOLDER,
  listStickers,
  MAX_STICKER_BYTES,
  NAME_LENGTH,
  removeSticker,
  stickerMedia,
} from "../../src/features/stickers/index.js";
import type { Log, Media } from "../../src/ports/index.js";
import { PICTURE_TYPES } from "../stage/files.js";

export const MAX_FILES = 200;
const LOOK_MS = 5 * SECOND;

export interface FolderPorts {
  engine: Pick<Engine, "run" | "settings">;
  log: Log;
  /** Null without a vision model, when the file's name has to do. */
  caption(media: Media): Promise<string | null>;
}

/** Makes the store's copy of the operator's stickers match their folder. A file's name is its sticker's. */
export async function syncStickers(folder: string, { engine, log }: Omit<FolderPorts, "caption">): Promise<void> {
  const stored = (await engine.run(listStickers)).filter(({ conversation }) => conversation === FOLDER);
  const found = new Map<string, { name: string; file: string; type: string }>();
  for (const file of readdirSync(folder).sort()) {
    const { name, ext } = parse(file);
    const [type, stats] = [PICTURE_TYPES[ext.toLowerCase()], statSync(join(folder, file))];
    if (!type || !stats.isFile() || file.startsWith(".")) continue;
    if (stats.size === 0 || stats.size > MAX_STICKER_BYTES)
      log.warn({ file }, "A sticker is left out, as it is empty or over 2 MiB");
    else if (found.size === MAX_FILES)
      log.warn({ file }, `A sticker is left out, as the folder holds over ${MAX_FILES}`);
    else
      found.set(hash("sha256", readFileSync(join(folder, file))), {
        file,
        type,
        name: prefixOf(name.normalize().trim(), NAME_LENGTH),
      });
  }
  for (const { id, hash: digest, name } of stored) {
    const now = found.get(digest);
    if (now && name.startsWith(now.name) && /^\d*$/.test(name.slice(now.name.length))) found.delete(digest);
    else await engine.run((tx) => removeSticker(tx, id));
  }
  for (const [digest, { name, file, type }] of found) {
    const media = { type, bytes: readFileSync(join(folder, file)) };
    const sticker = { hash: digest, name, conversation: FOLDER, state: "approved", caption: "" } as const;
    await engine.run(async (tx) => {
      // Another process of this home may have been quicker.
      const isThere = (await listStickers(tx)).some((it) => it.conversation === FOLDER && it.hash === digest);
      if (!isThere) await addSticker(tx, sticker, media);
    });
  }
}

/** Captions those that lack one, as when the vision model came later than the file. */
async function captionStickers({ engine, caption }: FolderPorts, isStopped: () => boolean): Promise<void> {
  for (const { id, caption: known } of await engine.run(listStickers)) {
    const media = !known && !isStopped() && (await engine.run((tx) => stickerMedia(tx, id)));
    const words = media && (await caption(media));
    if (words) await engine.run((tx) => captionSticker(tx, id, words));
  }
}

/** Follows the home's `stickers` folder while stickers are configured. Returns a function that stops it. */
export function keepStickers(home: string, clock: Clock, ports: FolderPorts): () => Promise<void> {
  const folder = join(home, "stickers");
  let [synced, isStopped] = ["", false];
  let timer: unknown;
  async function look(): Promise<void> {
    try {
      if (!ports.engine.settings.stickers) return;
      mkdirSync(folder, { recursive: true });
      const files = readdirSync(folder).map((file) => [file, statSync(join(folder, file)).mtimeMs]);
      if (JSON.stringify(files) === synced) return;
      await syncStickers(folder, ports);
      synced = JSON.stringify(files);
      await captionStickers(ports, () => isStopped);
    } catch (error) {
      ports.log.warn({ folder }, `The stickers cannot be read: ${(error as Error).message}`);
    } finally {
      if (!isStopped) timer = clock.setTimeout(lookAgain, LOOK_MS);
    }
  }
  function lookAgain(): void {
    looking = look();
  }
  let looking = look();
  return () => {
    isStopped = true;
    clock.clearTimeout(timer);
    return looking;
  };
}
