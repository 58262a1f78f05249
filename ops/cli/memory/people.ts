import { both } from "../../../config/wording.js";
import { t, UserError } from "../../../src/base/index.js";
import { link as linkSpeakers, listPeople, unlink as unlinkSpeaker } from "../../../src/chat/index.js";
import { catchUpIndex } from "../../../src/memory/index.js";
import { speakerSchema } from "../../../src/ports/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";

export function toSpeaker(text: string): string {
  const speaker = speakerSchema.safeParse(text).data;
  if (!speaker)
    throw new UserError(
      t("账号请写成 QQ 号，或 qq:20001 这样。", "Write a speaker as a QQ number, or as in qq:20001."),
    );
  return speaker;
}

export function list({ limit, json }: { limit: number; json?: boolean }): Promise<void> {
  return inHome(async (home) => {
    await catchUpIndex(engineOf(home));
    const people = await listPeople(home.store, limit);
    if (json) return printJson(people);
    if (people.length === 0) print(t("还没有人说过话。", "Nobody has spoken yet."));
    for (const { speakers, names, lastSeenAt, suggested } of people) {
      const guess = suggested
        ? t(`  （角色觉得这就是 ${suggested}）`, `  (the persona takes them for ${suggested})`)
        : "";
      print(
        both`${speakers.join(" = ")}  ${stamp(lastSeenAt, home.config)}  ${names.map((name) => JSON.stringify(name)).join(", ")}${guess}`,
      );
    }
  });
}

export function link(one: string, other: string): Promise<void> {
  return inHome(async (home) => {
    const [first, second] = [toSpeaker(one), toSpeaker(other)];
    await engineOf(home).run((tx) => linkSpeakers(tx, first, second));
    print(
      t(
        `${first} 和 ${second} 现在是同一个人：在其中一个私聊里说过的话，在另一个里也能想起。`,
        `${first} and ${second} are one person: what either said in private can be recalled with the other.`,
      ),
    );
  });
}

export function unlink(speaker: string): Promise<void> {
  return inHome(async (home) => {
    print(
      (await engineOf(home).run((tx) => unlinkSpeaker(tx, toSpeaker(speaker))))
        ? t("已取消关联。", "Unlinked.")
        : t("这个账号没有和别的账号关联。", "They were not linked to anyone."),
    );
  });
}
