import { prefixOf } from "../../base/quoting.js";
import { inLines, t } from "../../base/text.js";
import { audienceOf } from "../../chat/audience.js";
import type { Command } from "../../hooks/feature.js";
import { enqueueNotice } from "../../outbox/enqueue.js";
import { cancelReminder, idIn, labelOf, listReminders, MAX_PER_CHAT } from "./reminders.js";

const NONE = t("你没有提醒。想定一个，直接跟我说就行。", "You have no reminders. To set one, just ask me.");
const NO_SUCH = t("你没有这个提醒。发 /提醒 可以查看。", "You have no such reminder. /reminders lists yours.");
const USAGE = t(
  "取消：/提醒 取消 编号，或 /提醒 取消 全部。想定一个，直接跟我说。",
  "To cancel: /reminders cancel NUMBER, or /reminders cancel all. To set one, just ask me.",
);

/** A person's own, from all their chats, since a group has no commands. */
export const command: Command = {
  name: "reminders",
  aliases: ["提醒"],
  help: t("/提醒 查看或取消你的提醒", "/reminders: list or cancel yours"),
  takesArgument: true,
  isOn: ({ reminders }) => reminders,
  async run(tx, chat, argument) {
    const { speakers, hidden = [] } = await audienceOf(tx, chat);
    const all = speakers.length > 0 ? await listReminders(tx, { speakers, limit: 10 * MAX_PER_CHAT }) : [];
    const own = all.filter(({ state, conversation }) => state !== "draft" && !hidden.includes(conversation));
    const [, which] = /^(?:取消|删除|cancel)\s*(.+)$/is.exec(argument.normalize("NFKC")) ?? [];
    if (which) {
      const named = which.split(/[\s,、]+/).map(idIn);
      const ids = own.map(({ id }) => id).filter((id) => named.includes(id) || /^(all|全部)$/i.test(which));
      for (const id of ids) await cancelReminder(tx, id);
      const list = ids.map((id) => `t${id}`).join(" ");
      return ids.length > 0 ? t(`已取消 ${list}。`, `Cancelled ${list}.`) : NO_SUCH;
    }
    if (argument) return USAGE;
    if (own.length === 0) return NONE;
    const listed = own.slice(0, MAX_PER_CHAT);
    const lines = listed.map((it) => {
      const place = it.conversation === chat.id ? "" : ` [${prefixOf(it.title ?? it.conversation, 20)}]`;
      return `${labelOf(it, tx.settings)}${place} ${prefixOf(it.text, 40)}`.replace(/\s+/g, " ");
    });
    const answer = inLines([...lines, ...(own.length > listed.length ? ["…"] : []), USAGE]);
    await enqueueNotice(
      tx,
      chat,
      answer[tx.settings.persona.language],
      listed.map(({ turn }) => turn),
    );
    return null;
  },
};
