import { both } from "../../../config/wording.js";
import { t, UserError } from "../../../src/base/index.js";
import { OPERATOR, privateChatsOf } from "../../../src/chat/index.js";
import { readDiary, verifyDiary } from "../../../src/features/diary/index.js";
import { type LifeEvent, postEvent } from "../../../src/features/tasks/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";

export function showDiary({ limit }: { limit: number }): Promise<void> {
  return inHome(async ({ store, config }) => {
    const entries = await readDiary(store, OPERATOR, Number.MAX_SAFE_INTEGER, limit);
    if (entries.length === 0) print(t("日记是空的。", "The diary is empty."));
    for (const { id, at, conversation, text } of entries.reverse())
      print(both`${id}  ${stamp(at, config)}  ${conversation}\n    ${text ?? ""}`);
  });
}

export function verify(): Promise<void> {
  return inHome(async (home) => {
    const { entries, brokenAt } = await engineOf(home).run(verifyDiary);
    if (brokenAt !== null)
      throw new UserError(
        t(
          `日记的校验链在第 ${brokenAt} 条断了：它被角色以外的人改过或删掉了。`,
          `The diary's chain breaks at entry ${brokenAt}: it was changed or removed outside the persona.`,
        ),
      );
    print(t(`校验链完整：共 ${entries} 条。`, `The chain is whole: ${entries} entries.`));
  });
}

export function send(event: LifeEvent): Promise<void> {
  return inHome(async (home) => {
    await engineOf(home).run((tx) => postEvent(tx, event));
    print(
      t(
        "已放进信箱，运行中的桥接程序会在一秒内读到。",
        "It is in the mailbox, which the running bridge reads within a second.",
      ),
    );
  });
}

export function task(words: string[], { conversation }: { conversation?: string }): Promise<void> {
  return inHome(async ({ store, settings }) => conversation ?? (await privateChatsOf(store, settings.owners))[0]).then(
    (chat) => {
      if (!chat)
        throw new UserError(
          t(
            "任务的结果要发到主人的私聊。请设置 owners，并先给角色发一条消息。",
            "A task reports to an owner's private chat. Set owners, and write to the persona once.",
          ),
        );
      return send({ kind: "task", conversation: chat, text: words.join(" ") });
    },
  );
}
