import { writeFileSync } from "node:fs";
import { stickerMedia } from "../../src/stickers/choose.js";
import { judgeSticker, listStickers } from "../../src/stickers/stickers.js";
import { UserError } from "../../src/user-error.js";
import { inHome, transactionsOf, userPath } from "../home.js";
import { printable } from "./printing.js";

export function list(): Promise<void> {
  return inHome(async ({ store }) => {
    const lines = (await listStickers(store)).map(({ id, state, conversation, name, caption, type }) =>
      printable(`${id}  ${state === "local" ? `only ${conversation}` : "everywhere"}  ${type}  ${name}  ${caption}`),
    );
    console.log(
      lines.join("\n") ||
        "There are none. Add stickers: {} to config.yaml, and pictures to the home's stickers folder.",
    );
  });
}

export function save(id: number, file: string): Promise<void> {
  return inHome(async ({ store }) => {
    const media = Number.isSafeInteger(id) && (await stickerMedia(store, id));
    if (!media) throw new UserError('There is no such sticker. "stickers list" shows their numbers.');
    writeFileSync(userPath(file), media.bytes, { flag: "wx" });
  });
}

export function judge(id: number, state: "approved" | "rejected"): Promise<void> {
  return inHome(async (home) => {
    await transactionsOf(home).run((tx) => judgeSticker(tx, id, state));
    console.log(`Sticker ${id} is ${state}.`);
  });
}
