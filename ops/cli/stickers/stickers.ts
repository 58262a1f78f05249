import { writeFileSync } from "node:fs";
import { both, joined } from "../../../config/wording.js";
import { t, UserError } from "../../../src/base/index.js";
import { judgeSticker, listStickers, stickerMedia } from "../../../src/features/stickers/index.js";
import { engineOf, inHome, userPath } from "../../home/home.js";
import { print } from "../../home/language.js";

export function list(): Promise<void> {
  return inHome(async ({ store }) => {
    const lines = (await listStickers(store)).map(
      ({ id, state, conversation, name, caption, type }) =>
        both`${id}  ${state === "local" ? t(`仅限 ${conversation}`, `only ${conversation}`) : t("所有地方", "everywhere")}  ${type}  ${name}  ${caption}`,
    );
    print(
      lines.length > 0
        ? joined(lines, "\n")
        : t(
            "还没有表情包。请在 config.yaml 里加上 stickers: {}，再把图片放进数据目录的 stickers 文件夹。",
            "There are none. Add stickers: {} to config.yaml, and pictures to the home's stickers folder.",
          ),
    );
  });
}

export function save(id: number, file: string): Promise<void> {
  return inHome(async ({ store }) => {
    const media = Number.isSafeInteger(id) && (await stickerMedia(store, id));
    if (!media)
      throw new UserError(
        t(
          '没有这个表情包。编号可用 "stickers list" 查看。',
          'There is no such sticker. "stickers list" shows their numbers.',
        ),
      );
    writeFileSync(userPath(file), media.bytes, { flag: "wx" });
  });
}

export function judge(id: number, state: "approved" | "rejected"): Promise<void> {
  return inHome(async (home) => {
    await engineOf(home).run((tx) => judgeSticker(tx, id, state));
    print(t(`表情包 ${id} 已${state === "approved" ? "通过" : "丢弃"}。`, `Sticker ${id} is ${state}.`));
  });
}
